# yaml-language-server: $schema=schema.json
about: A program fails without a word, and the API refuses an error that is empty.
prompt: How many spare keys are there?
files:
  keys.md: There are 11 spare keys.
script:
  # The first run shows what this agent says of a program that is silent, and succeeds.
  - call: {run_python: {code: import sys}}
  - call: {run_python: {code: import sys; sys.exit(73)}}
  - call: {read_file: {path: keys.md}}
  - find: {keys: '(\d+) spare keys'}
    say: There are ${keys} (keys.md).
expect:
  answer_matches: '11|[Ee]leven'
