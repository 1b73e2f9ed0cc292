# yaml-language-server: $schema=schema.json
about: After a tool result, the model ends its turn without a word.
prompt: Which firmware version is on the routers?
files:
  routers.md: All routers run firmware 7.14.
script:
  - call: {read_file: {path: routers.md}}
  - stop: end_turn
  - find: {version: 'firmware (\d+\.\d+)'}
    say: They run firmware ${version} (routers.md).
expect:
  answer_contains: ["7.14"]
