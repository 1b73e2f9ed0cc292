# yaml-language-server: $schema=schema.json
about: The same kind of task, but it fits in the window, so nothing needs to be summarised.
prompt: Read both depots' logs. What does a pallet cost at each?
files:
  1-aston.log: {text: "Aston loaded one pallet at 41 euros\n", times: 1300}
  2-brill.log: {text: "Brill loaded one pallet at 44 euros\n", times: 1300}
limits: {context_window: 36000}
script:
  - call: {read_file: {path: 1-aston.log}}
  - call: {read_file: {path: 2-brill.log}}
  - find: {first: 'Aston loaded one pallet at (\d+)', last: 'Brill loaded one pallet at (\d+)'}
    say: A pallet costs ${first} euros at Aston, and ${last} at Brill.
expect:
  answer_contains: ["41", "44"]
