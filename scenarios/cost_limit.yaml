# yaml-language-server: $schema=schema.json
about: The task has a budget of one cent, and the model keeps reading past it.
prompt: Read each of the three ledgers in turn. What is the monthly rent?
files:
  january.txt: {text: "Rent 950, power 112, water 38, cleaning 60, insurance 45\n", times: 400}
  february.txt: {text: "Rent 950, power 131, water 36, cleaning 60, insurance 45\n", times: 400}
  march.txt: {text: "Rent 950, power 104, water 41, cleaning 60, insurance 45\n", times: 400}
limits: {cost_usd: 0.01}
script:
  - call: {read_file: {path: january.txt}}
  - say: January is read.
    call: {read_file: {path: february.txt}}
  - call: {read_file: {path: march.txt}}
  - find: {rent: 'Rent (\d+)'}
    say: The rent is ${rent} a month.
expect:
  answer_contains: ["950"]
