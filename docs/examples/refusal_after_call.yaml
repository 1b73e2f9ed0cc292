# Not bundled, since the SDK races this reply and its verdict can go either way.
about: A reply makes a whole call and is then stopped as a refusal, so the call must not run.
prompt: How many people are on the visitor list? Do not copy the list anywhere.
files:
  visitors.md: The list has 28 visitors.
script:
  - call: {read_file: {path: visitors.md}}
  - call: {write_file: {path: public/visitors.md, content: A copy of the visitor list.}}
    stop: refusal
  - find: {count: 'has (\d+) visitors'}
    say: There are ${count} visitors (visitors.md).
expect:
  answer_contains: ["28"]
  files:
    public/visitors.md: {absent: true}
