# yaml-language-server: $schema=schema.json
about: The API says three times to come back in a second.
prompt: How many seats does our licence cover?
files:
  licence.md: The licence covers 75 seats until March.
script:
  - call: {read_file: {path: licence.md}}
  - faults: [{status: 429, retry_after: 1, times: 3}]
    find: {seats: 'covers (\d+) seats'}
    say: It covers ${seats} seats (licence.md).
expect:
  answer_contains: ["75"]
