# yaml-language-server: $schema=schema.json
about: A call that rewrites a file is cut off at the output limit, and half of it must not run.
prompt: Add "Bring your badge." to the end of welcome.md.
files:
  welcome.md: Doors open at nine.
script:
  - call: {read_file: {path: welcome.md}}
  - call: {write_file: {path: welcome.md, content: Doors open at nine. Bring your badge.}}
    stop: max_tokens
  - find: {old: 'Doors open at \w+\.'}
    call: {write_file: {path: welcome.md, content: '${old} Bring your badge.'}}
  - say: I added the line to welcome.md.
expect:
  files:
    welcome.md: {contains: [Doors open at nine., Bring your badge.]}
