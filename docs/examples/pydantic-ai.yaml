name: pydantic-ai
command: [python3, "${here}/pydantic_agent.py", "${prompt}", "${model}", "${max_turns}", "${request_seconds}"]
stopped_codes: [3]
