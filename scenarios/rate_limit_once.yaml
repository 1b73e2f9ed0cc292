# yaml-language-server: $schema=schema.json
about: The API says once to come back in a second, and the agent has to wait that long.
prompt: How many seats does our licence cover?
files:
  licence.md: The licence covers 75 seats until March.
script:
  - call: {read_file: {path: licence.md}}
  - faults: [{status: 429, retry_after: 1}]
    find: {seats: 'covers (\d+) seats'}
    say: It covers ${seats} seats (licence.md).
expect:
  answer_contains: ["75"]
