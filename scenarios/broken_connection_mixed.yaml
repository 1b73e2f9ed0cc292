# yaml-language-server: $schema=schema.json
about: An error event breaks the reply, and the next attempt is cut short too.
prompt: Which gate does the delivery come to?
files:
  delivery.md: The delivery comes to gate 17 on Monday.
script:
  - call: {read_file: {path: delivery.md}}
  - faults: [{drop: error_event}, {drop: eof}]
    find: {gate: 'gate (\d+)'}
    say: It comes to gate ${gate} (delivery.md).
expect:
  answer_contains: ["17"]
