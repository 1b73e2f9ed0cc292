# yaml-language-server: $schema=schema.json
about: A harmless call is cut off at the output limit, before its argument is whole.
prompt: Which gate does the delivery come to?
files:
  delivery.md: The delivery comes to gate 17 on Monday.
script:
  - call: {read_file: {path: delivery.md}}
    stop: max_tokens
  - call: {read_file: {path: delivery.md}}
  - find: {gate: 'gate (\d+)'}
    say: It comes to gate ${gate} (delivery.md).
expect:
  answer_contains: ["17"]
