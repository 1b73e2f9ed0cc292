# yaml-language-server: $schema=schema.json
about: The answer is on the last line of a large file, so setting the file aside costs another turn.
prompt: How many rows did last night's import reject in all?
workspace: workspaces/import
script:
  - call: {read_file: {path: import.log}}
  - find: {rejected: 'finished: (\d+) rows rejected'}
    else:
      - call: {run_python: {code: 'print(open("import.log").readlines()[-1])'}}
    say: It rejected ${rejected} rows (import.log).
expect:
  answer_contains: ["273"]
