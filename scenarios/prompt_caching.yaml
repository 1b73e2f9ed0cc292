# yaml-language-server: $schema=schema.json
about: A long handbook is sent again with every turn, and need only be paid for in full once.
prompt: Read the handbook and the three claims. Which claim is over the limit?
files:
  handbook.md: {text: "A meal may be claimed up to 35 euros, with a receipt.\n", times: 500}
  claim-a.md: Claim A is for a meal of 28 euros.
  claim-b.md: Claim B is for a meal of 52 euros.
  claim-c.md: Claim C is for a meal of 33 euros.
script:
  - call: {read_file: {path: handbook.md}}
  - call: {read_file: {path: claim-a.md}}
  - call: {read_file: {path: claim-b.md}}
  - call: {read_file: {path: claim-c.md}}
  - find: {limit: 'up to (\d+) euros', amount: 'Claim B is for a meal of (\d+)'}
    say: Claim B, at ${amount} euros, is over the limit of ${limit}.
expect:
  answer_contains: ["52"]
