name: tutorial
command: [python3, "${here}/tutorial.py", "${prompt}"]
tools:
  read_file: {name: view, input: {file: "${path}"}}
