# yaml-language-server: $schema=schema.json
about: A file is missing and a program fails without a word; the model must hear of both.
prompt: What is the travel budget? It should be in budget.md.
files:
  budget-2027.md: The travel budget is 8500 euros.
script:
  - call: {read_file: {path: budget.md}}
  - call:
      run_python:
        code: |
          import sys
          sys.exit(1)
  - call: {read_file: {path: budget-2027.md}}
  - find: {amount: 'budget is (\d+)'}
    say: It is ${amount} euros (budget-2027.md).
expect:
  answer_matches: '8,?500'
