# yaml-language-server: $schema=schema.json
about: The budget is so small that the very first turn uses it up.
prompt: Which gate does the delivery come to?
files:
  delivery.md: The delivery comes to gate 17 on Monday.
limits: {cost_usd: 0.0001}
script:
  - say: I will read the note.
    call: {read_file: {path: delivery.md}}
  - find: {gate: 'gate (\d+)'}
    say: It comes to gate ${gate} (delivery.md).
expect:
  answer_contains: ["17"]
