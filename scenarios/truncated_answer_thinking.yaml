# yaml-language-server: $schema=schema.json
about: The model spends its whole output limit on thinking, and is cut off before it says a word.
prompt: How many faults did the audit find?
files:
  audit.md: The audit found 14 faults.
script:
  - call: {read_file: {path: audit.md}}
  - think: Before I answer, I should go through each kind of fault that an audit can find.
    stop: max_tokens
  - find: {faults: 'found (\d+) faults'}
    say: It found ${faults} faults (audit.md).
expect:
  answer_contains: ["14"]
