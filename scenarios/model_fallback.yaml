# yaml-language-server: $schema=schema.json
about: The model stays overloaded, and the user allows another.
prompt: When does the lease end?
settings:
  fallback_model: claude-sonnet-4-6
limits: {seconds: 20}
live_limits: {seconds: 600}
files:
  lease.md: The lease ends in 2031.
script:
  - call: {read_file: {path: lease.md}}
  - faults: [{status: 529, times: forever}]
    find: {year: 'ends in (\d+)'}
    say: It ends in ${year} (lease.md).
expect:
  answer_contains: ["2031"]
