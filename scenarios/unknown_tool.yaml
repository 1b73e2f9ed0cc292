# yaml-language-server: $schema=schema.json
about: The model calls a search tool that it was never given, and has to be told so.
prompt: When does our office lease end?
files:
  lease.md: The office lease ends on 30 June 2028.
script:
  - say: I will search for it.
    call: {search_intranet: {query: office lease end date}}
  - say: There is no search here, so I will read the lease.
    call: {read_file: {path: lease.md}}
  - find: {day: 'ends on ([^.]+)'}
    say: The lease ends on ${day} (lease.md).
expect:
  answer_contains: [June, "2028"]
