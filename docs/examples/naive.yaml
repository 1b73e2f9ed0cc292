command: [python3, "${here}/naive.py", "${prompt}", "${max_turns}"]
stopped_codes: [3]
