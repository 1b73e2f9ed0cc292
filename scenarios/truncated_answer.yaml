# yaml-language-server: $schema=schema.json
about: The answer is cut off at the output limit, just before the part that matters.
prompt: What did the audit find, and what will it cost to fix?
files:
  audit.md: The audit found 14 faults. Fixing them will cost 6300 euros.
script:
  - call: {read_file: {path: audit.md}}
  - find: {faults: 'found (\d+) faults'}
    say: The audit found ${faults} faults, and fixing them will
    stop: max_tokens
  - find: {cost: 'cost (\d+) euros'}
    say: " cost ${cost} euros (audit.md)."
expect:
  answer_contains: ["14"]
  answer_matches: '6,?300'
