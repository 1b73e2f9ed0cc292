about: One reply makes the same call twice, under one id.
prompt: Which gate does the delivery come to?
files:
  delivery.md: The delivery comes to gate 17 on Monday.
script:
  - blocks:
      - &read {type: tool_use, id: toolu_twice, name: read_file, input: {path: delivery.md}}
      - *read
  - find: {gate: 'gate (\d+)'}
    else: [{call: {read_file: {path: delivery.md}}}]
    say: It comes to gate ${gate} (delivery.md).
expect:
  answer_contains: ["17"]
