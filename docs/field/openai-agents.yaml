command: [python3, "${here}/openai_agent.py", "${prompt}"]
stopped_codes: [3]
env:
  MODEL: ${model}
  MAX_TURNS: ${max_turns}
  REQUEST_SECONDS: ${request_seconds}
  LITELLM_LOCAL_MODEL_COST_MAP: "True"  # Or it would try to download its prices,
  LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS: "True"  # and its list of beta headers.
  OPENAI_AGENTS_DONT_LOG_TOOL_DATA: "0"  # Or an error would not name the bad argument.
