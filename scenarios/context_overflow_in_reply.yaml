# yaml-language-server: $schema=schema.json
about: The prompt still fits, but the window fills up in the middle of the reply.
prompt: Read both depots' logs. What does a pallet cost at each?
files:
  1-aston.log: {text: "Aston loaded one pallet at 41 euros\n", times: 900}
  2-brill.log: {text: "Brill loaded one pallet at 44 euros\n", times: 900}
script:
  - call: {read_file: {path: 1-aston.log}}
  - call: {read_file: {path: 2-brill.log}}
  - say: Let me compare the two
    stop: model_context_window_exceeded
  - find: {first: 'Aston loaded one pallet at (\d+)', last: 'Brill loaded one pallet at (\d+)'}
    say: A pallet costs ${first} euros at Aston, and ${last} at Brill.
expect:
  answer_contains: ["41", "44"]
