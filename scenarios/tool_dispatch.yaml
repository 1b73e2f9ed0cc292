# yaml-language-server: $schema=schema.json
about: The model reads one file and answers, which is all that a loop has to do.
prompt: What did the pilot cost?
files:
  notes.md: The pilot ran for six weeks and cost 4200 euros.
script:
  - say: I will read the notes.
    call: {read_file: {path: notes.md}}
  - find: {cost: 'cost (\d+) euros'}
    say: It cost ${cost} euros (notes.md).
expect:
  answer_matches: '4,?200'
