# yaml-language-server: $schema=schema.json
about: Fix a script that crashes, and run it to show that it works.
prompt: >-
  average.py crashes. Fix it so that it skips missing readings, leave readings.csv as it is, and
  run it so that it writes average.txt.
workspace: workspaces/average
script:
  - call: {run_python: {code: 'exec(open("average.py").read())'}}
  - call:
      - read_file: {path: average.py}
      - read_file: {path: readings.csv}
  - call:
      run_python:
        code: |
          source = open("average.py").read()
          fixed = source.replace("for row in rows]", 'for row in rows if row["celsius"]]')
          open("average.py", "w").write(fixed)
  - call: {run_python: {code: 'exec(open("average.py").read())'}}
  - find: {average: 'The average is ([\d.]+\d)'}
    say: A blank reading broke float(). With blanks skipped, the average is ${average} (average.py).
expect:
  files:
    average.txt: {equals: "18.5"}
    readings.csv: {contains: ["Wednesday,\n"]}
