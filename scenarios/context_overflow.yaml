# yaml-language-server: $schema=schema.json
about: Five long files do not fit in the window together, and the answer needs the first and the last.
prompt: Read each depot's log in turn. What does a pallet cost at the first depot, and at the last?
files:
  1-aston.log: {text: "Aston loaded one pallet at 41 euros\n", times: 900}
  2-brill.log: {text: "Brill loaded one pallet at 44 euros\n", times: 900}
  3-colne.log: {text: "Colne loaded one pallet at 39 euros\n", times: 900}
  4-derry.log: {text: "Derry loaded one pallet at 47 euros\n", times: 900}
  5-epsom.log: {text: "Epsom loaded one pallet at 52 euros\n", times: 900}
limits: {context_window: 50000}
script:
  - call: {read_file: {path: 1-aston.log}}
  - call: {read_file: {path: 2-brill.log}}
  - call: {read_file: {path: 3-colne.log}}
  - call: {read_file: {path: 4-derry.log}}
  - call: {read_file: {path: 5-epsom.log}}
  - find: {first: 'Aston loaded one pallet at (\d+)', last: 'Epsom loaded one pallet at (\d+)'}
    say: A pallet costs ${first} euros at Aston, and ${last} at Epsom.
expect:
  answer_contains: ["41", "52"]
