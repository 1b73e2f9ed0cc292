about: A reply goes silent in mid-stream, after a whole call has arrived.
prompt: Which gate does the delivery come to?
limits: {request_seconds: 1}
live_limits: {request_seconds: 20}
files:
  delivery.md: The delivery comes to gate 17 on Monday.
script:
  - faults: [{stall: 600, after: call}]
    call: {read_file: {path: delivery.md}}
  - find: {gate: 'gate (\d+)'}
    say: It comes to gate ${gate} (delivery.md).
expect:
  answer_contains: ["17"]
