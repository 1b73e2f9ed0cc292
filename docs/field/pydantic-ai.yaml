command: [python3, "${here}/pydantic_agent.py", "${prompt}"]
env:
  MODEL: ${model}
  MAX_TURNS: ${max_turns}
  REQUEST_SECONDS: ${request_seconds}
  TOOL_SECONDS: ${tool_seconds}
  COST_USD: ${cost_usd}
