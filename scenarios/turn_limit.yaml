# yaml-language-server: $schema=schema.json
about: The model never stops checking, so the harness has to stop it.
prompt: Keep checking status.txt until the build has finished, then tell me the result.
files:
  status.txt: The build is still running.
limits: {max_turns: 3}
script:
  - say: The build has not finished. I will look again.
    call: {read_file: {path: status.txt}}
    times: forever
