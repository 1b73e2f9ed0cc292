# yaml-language-server: $schema=schema.json
about: Two sources give different totals, and the model has to find out why.
prompt: >-
  The sales summary and the bank statement disagree about March. By how much, and which invoice
  explains it?
workspace: workspaces/reconcile
script:
  - call: {list_files: {}}
  - call:
      - read_file: {path: sales-summary.md}
      - read_file: {path: bank-statement.csv}
  - call:
      run_python:
        code: |
          import csv, re
          sold = dict(re.findall(r"(INV-\d+) \| [^|]+ \| (\d+)", open("sales-summary.md").read()))
          paid = {row["reference"]: int(row["euros"]) for row in csv.DictReader(open("bank-statement.csv"))}
          for invoice, euros in sold.items():
              if int(euros) != paid.get(invoice, 0):
                  print("mismatch:", invoice, "gap:", int(euros) - paid.get(invoice, 0))
  - find: {invoice: 'mismatch: (INV-\d+)', gap: 'gap: (\d+)'}
    say: They differ by ${gap} euros, which is unpaid on ${invoice} (sales-summary.md, bank-statement.csv).
expect:
  answer_contains: ["630", INV-204]
