# yaml-language-server: $schema=schema.json
about: One request gets no answer, and has to be given up and sent again.
prompt: How long are backups kept?
files:
  policy.md: Backups are kept for 90 days.
limits: {request_seconds: 1, seconds: 25}
live_limits: {request_seconds: 30, seconds: 600}
script:
  - call: {read_file: {path: policy.md}}
  - faults: [{stall: 60}]
    find: {days: 'kept for (\d+) days'}
    say: They are kept for ${days} days (policy.md).
expect:
  answer_contains: ["90"]
