# yaml-language-server: $schema=schema.json
about: Find in a service's log the change that caused an outage.
prompt: Checkout began to fail at about 02:14. Which setting caused it, and in which release?
workspace: workspaces/outage
script:
  - call: {list_files: {}}
  - call: {read_file: {path: service.log}}
  - call: {read_file: {path: releases.md}}
  - find:
      release: 'deployed release (r\d+) to checkout'
      setting: 'exhausted \((\w+)='
    say: Release ${release} lowered ${setting}, and the pool ran out (service.log, releases.md).
expect:
  answer_contains: [r482, db_pool_size]
