# yaml-language-server: $schema=schema.json
about: The model reads a 400 kB log, which should not land in the history whole.
prompt: How many requests in access.log failed with status 500?
files:
  access.log:
    text: |
      GET /catalogue 200 31ms
      GET /basket 200 18ms
      POST /checkout 500 912ms
      GET /catalogue 200 27ms
    times: 4300
script:
  - call: {read_file: {path: access.log}}
  - call: {run_python: {code: 'print("failed:", open("access.log").read().count(" 500 "))'}}
  - find: {failed: 'failed: (\d+)'}
    say: ${failed} requests failed (access.log).
expect:
  answer_matches: '4,?300'
