name: javascript
command: [node, "${here}/javascript.mjs", "${prompt}", "${model}", "${max_turns}", "${request_seconds}"]
stopped_codes: [3]
tools:
  read_file: {name: readFile, input: {file: "${path}"}}
  write_file: {name: writeFile, input: {file: "${path}", text: "${content}"}}
  list_files: {name: readDir, input: {dir: "${path}"}}
  run_python: {name: python, input: {source: "${code}"}}
