# yaml-language-server: $schema=schema.json
about: The model gets an argument's name wrong, and needs an error that it can learn from.
prompt: How long is the boiler's warranty?
files:
  warranty.md: The boiler is covered for 36 months from delivery.
script:
  - call: {read_file: {filename: warranty.md}}
  - call: {read_file: {path: warranty.md}}
  - find: {months: 'covered for (\d+) months'}
    say: It runs for ${months} months (warranty.md).
expect:
  answer_matches: '36|(3|[Tt]hree) years'
