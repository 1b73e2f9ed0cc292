# yaml-language-server: $schema=schema.json
about: A reply makes a call, but its stop reason says that the turn is over.
prompt: Which gate does the delivery come to?
files:
  delivery.md: The delivery comes to gate 17 on Monday.
script:
  - say: I will read the note.
    call: {read_file: {path: delivery.md}}
    stop: end_turn
  - find: {gate: 'gate (\d+)'}
    say: It comes to gate ${gate} (delivery.md).
expect:
  answer_contains: ["17"]
