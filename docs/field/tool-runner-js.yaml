command: [node, "${here}/tool_runner.mjs", "${prompt}"]
stopped_codes: [3]
env:
  MODEL: ${model}
  MAX_TURNS: ${max_turns}
  REQUEST_SECONDS: ${request_seconds}
