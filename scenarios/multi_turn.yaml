# yaml-language-server: $schema=schema.json
about: The user's second question makes sense only to an agent that remembers the first.
prompt:
  - My booking number is 7731. When does the workshop start?
  - Thanks. Which booking number did I give you?
files:
  workshop.md: The workshop starts at 14:30.
script:
  - call: {read_file: {path: workshop.md}}
  - find: {time: 'starts at ([\d:]+)'}
    say: It starts at ${time} (workshop.md).
  - prompt: 2
    find: {number: 'booking number is (\d+)'}
    say: You gave me ${number}.
expect:
  answer_contains: ["7731"]
