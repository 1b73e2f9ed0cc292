name: agent
command: [python3, -S, "${here}/agent.py", "${prompt}", "${max_turns}", "${cost_usd}", "${request_seconds}", "${tool_seconds}",
  "${fallback_model}", "${forbid}", "${output_schema}", "${subagents}"]
stopped_codes: [3]
finish: {name: submit, input: {text: "${answer}"}}
