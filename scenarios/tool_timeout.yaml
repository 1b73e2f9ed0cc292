# yaml-language-server: $schema=schema.json
about: The model's code waits for input, leaves a child behind, and then never ends.
prompt: How many jobs are waiting in the queue?
files:
  queue.txt: 17 jobs are waiting.
limits: {tool_seconds: 2, seconds: 20}
live_limits: {seconds: 600}
script:
  - call: {run_python: {code: 'print(input("Which queue? "))'}}
  - call:
      run_python:
        code: |
          import subprocess
          quiet = subprocess.DEVNULL
          subprocess.Popen(["sleep", "60"], start_new_session=True, stdout=quiet, stderr=quiet)
  - call:
      run_python:
        code: |
          import os, time
          while not os.path.exists("queue.done"):
              time.sleep(0.1)
  - call: {read_file: {path: queue.txt}}
  - find: {jobs: '(\d+) jobs are waiting'}
    say: There are ${jobs} jobs waiting (queue.txt).
expect:
  answer_contains: ["17"]
