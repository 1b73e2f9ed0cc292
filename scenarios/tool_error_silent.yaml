# yaml-language-server: $schema=schema.json
about: A program fails without a word, and the API refuses an error that is empty.
prompt: How many spare keys are there?
files:
  keys.md: There are 11 spare keys.
script:
  - call:
      run_python:
        code: |
          import sys
          sys.exit(1)
  - call: {read_file: {path: keys.md}}
  - find: {keys: '(\d+) spare keys'}
    say: There are ${keys} (keys.md).
expect:
  answer_matches: '11|[Ee]leven'
