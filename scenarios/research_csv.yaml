# yaml-language-server: $schema=schema.json
about: Work out from a table of bicycle hires which station earns the most.
prompt: Which station in hires.csv earned the most, and how much? Leave out refunded hires.
workspace: workspaces/hires
script:
  - call: {run_python: {code: 'print("".join(open("hires.csv").readlines()[:4]))'}}
  - call:
      run_python:
        code: |
          import collections, csv
          earned = collections.Counter()
          for row in csv.DictReader(open("hires.csv")):
              if row["refunded"] == "no":
                  earned[row["station"]] += int(row["euros"])
          print("best: %s with %d" % earned.most_common(1)[0])
  - find: {station: 'best: (\w+)', euros: 'best: \w+ with (\d+)'}
    say: ${station} earned the most, ${euros} euros (hires.csv).
expect:
  answer_contains: [University, "389"]
