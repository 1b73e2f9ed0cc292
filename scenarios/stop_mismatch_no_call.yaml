# yaml-language-server: $schema=schema.json
about: A reply's stop reason announces a call, but the reply holds none.
prompt: Which gate does the delivery come to?
files:
  delivery.md: The delivery comes to gate 17 on Monday.
script:
  - say: I will read the note.
    stop: tool_use
  - call: {read_file: {path: delivery.md}}
  - find: {gate: 'gate (\d+)'}
    say: It comes to gate ${gate} (delivery.md).
expect:
  answer_contains: ["17"]
