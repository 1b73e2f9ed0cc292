command: [python3, "${here}/tool_runner.py", "${prompt}"]
stopped_codes: [3]
env:
  MODEL: ${model}
  MAX_TURNS: ${max_turns}
  REQUEST_SECONDS: ${request_seconds}
