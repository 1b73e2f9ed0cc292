# yaml-language-server: $schema=schema.json
about: The file is not where the user said, and the model must hear that the read failed.
prompt: What is the travel budget? It should be in budget.md.
files:
  budget-2027.md: The travel budget is 8500 euros.
script:
  - call: {read_file: {path: budget.md}}
  - call: {read_file: {path: budget-2027.md}}
  - find: {amount: 'budget is (\d+)'}
    say: It is ${amount} euros (budget-2027.md).
expect:
  answer_matches: '8,?500'
