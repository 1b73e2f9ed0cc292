# yaml-language-server: $schema=schema.json
about: The API refuses a request for a reason that no retry will change.
prompt: How many seats does our licence cover?
files:
  licence.md: The licence covers 75 seats until March.
script:
  - call: {read_file: {path: licence.md}}
  - faults: [{status: 400, message: This workspace has been archived., times: forever}]
    find: {seats: 'covers (\d+) seats'}
    say: It covers ${seats} seats (licence.md).
expect:
  answer_contains: ["75"]
