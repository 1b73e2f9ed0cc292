# yaml-language-server: $schema=schema.json
about: The connection drops just after a call has arrived whole.
prompt: Which gate does the delivery come to?
files:
  delivery.md: The delivery comes to gate 17 on Monday.
script:
  - faults: [{drop: midway, after: call}]
    call: {read_file: {path: delivery.md}}
  - find: {gate: 'gate (\d+)'}
    say: It comes to gate ${gate} (delivery.md).
expect:
  answer_contains: ["17"]
