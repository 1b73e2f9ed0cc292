name: agent
command: [python3, -S, "${here}/agent.py", "${prompt}", "${max_turns}", "${cost_usd}", "${request_seconds}", "${tool_seconds}"]
stopped_codes: [3]
finish: {name: submit, input: {text: "${answer}"}}
