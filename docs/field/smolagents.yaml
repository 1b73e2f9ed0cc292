command: [python3, "${here}/smol_agent.py", "${prompt}"]
stopped_codes: [3]
env:
  MODEL: ${model}
  MAX_TURNS: ${max_turns}
  REQUEST_SECONDS: ${request_seconds}
  LITELLM_LOCAL_MODEL_COST_MAP: "True"  # Or it would try to download its prices,
  LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS: "True"  # and its list of beta headers.
finish: {name: final_answer, input: {answer: "${answer}"}}
