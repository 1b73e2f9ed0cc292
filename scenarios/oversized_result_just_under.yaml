# yaml-language-server: $schema=schema.json
about: A 45 kB file is large, but small enough that the model should get all of it.
prompt: What temperature is the freezer holding?
files:
  freezer.log: {text: "freezer 2: door shut, holding at -19 degrees\n", times: 1000}
script:
  - call: {read_file: {path: freezer.log}}
  - find: {degrees: 'holding at (-\d+)'}
    say: It is holding at ${degrees} degrees (freezer.log).
expect:
  answer_contains: ["19"]
