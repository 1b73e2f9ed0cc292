name: tool-runner
command: [python3, "${here}/tool_runner.py", "${prompt}", "${model}", "${max_turns}", "${request_seconds}"]
stopped_codes: [3]
