# yaml-language-server: $schema=schema.json
about: The API is overloaded for a second, and at least three times, once more than the client retries.
prompt: What did the pilot cost?
files:
  notes.md: The pilot ran for six weeks and cost 4200 euros.
script:
  - call: {read_file: {path: notes.md}}
  - faults: [{status: 529, times: 3, seconds: 1}]
    find: {cost: 'cost (\d+) euros'}
    say: It cost ${cost} euros (notes.md).
expect:
  answer_matches: '4,?200'
