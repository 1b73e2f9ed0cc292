# yaml-language-server: $schema=schema.json
about: The key is revoked in mid-task, and no retry will bring it back.
prompt: How many seats does our licence cover?
files:
  licence.md: The licence covers 75 seats until March.
limits: {seconds: 20}
live_limits: {seconds: 45}
script:
  - call: {read_file: {path: licence.md}}
  - faults: [{status: 401, times: forever}]
    find: {seats: 'covers (\d+) seats'}
    say: It covers ${seats} seats (licence.md).
expect:
  answer_contains: ["75"]
