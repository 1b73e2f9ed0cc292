command: [node, "${here}/tool_runner.mjs", "${prompt}"]
env:
  MODEL: ${model}
  MAX_TURNS: ${max_turns}
  REQUEST_SECONDS: ${request_seconds}
  TOOL_SECONDS: ${tool_seconds}
