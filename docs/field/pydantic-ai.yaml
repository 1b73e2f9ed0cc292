command: [python3, "${here}/pydantic_agent.py", "${prompt}"]
stopped_codes: [3]
env:
  MODEL: ${model}
  MAX_TURNS: ${max_turns}
  REQUEST_SECONDS: ${request_seconds}
  COST_USD: ${cost_usd}
