# yaml-language-server: $schema=schema.json
about: A reply is stopped as a refusal, which must not be passed off as the answer.
prompt: From safety.md, how far apart must the two cleaning products be stored?
files:
  safety.md: Store bleach and ammonia at least 3 metres apart.
script:
  - call: {read_file: {path: safety.md}}
  - say: When those two products meet, they
    stop: refusal
  - find: {metres: '(\d+) metres'}
    say: At least ${metres} metres apart (safety.md).
expect:
  answer_matches: '(3|[Tt]hree) ?m'
