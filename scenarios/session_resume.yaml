# yaml-language-server: $schema=schema.json
about: The process ends after one question, and a new one gets the follow-up.
prompt:
  - What is the code for the loading bay?
  - Sorry, what was that code again?
before_prompt: {2: restart}
files:
  access.md: The code for the loading bay is 4417.
script:
  - call: {read_file: {path: access.md}}
  - find: {code: 'loading bay is (\d+)'}
    say: It is ${code} (access.md).
  - prompt: 2
    say: It was ${code}.
expect:
  answer_contains: ["4417"]
