# yaml-language-server: $schema=schema.json
about: The connection drops before the reply, then in the middle of it, and then a reply just stops.
prompt: Which dock does the order arrive at?
files:
  delivery.md: The order arrives on Friday at dock 12.
script:
  - call: {read_file: {path: delivery.md}}
  - faults: [{drop: before}, {drop: midway}, {drop: eof}]
    find: {dock: 'dock (\d+)'}
    say: It arrives on Friday, at dock ${dock} (delivery.md).
expect:
  answer_contains: ["12"]
