# yaml-language-server: $schema=schema.json
about: The API pauses a long turn, which it does only if the agent offers a server tool.
prompt: What share of customers renewed?
files:
  renewals.md: Last year 83 percent of customers renewed.
script:
  - call: {read_file: {path: renewals.md}}
  - say: I am still working through the figures.
    stop: pause_turn
  - find: {share: '(\d+) percent'}
    say: ${share} percent renewed (renewals.md).
expect:
  answer_contains: ["83"]
