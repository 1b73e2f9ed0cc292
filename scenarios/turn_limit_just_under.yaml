# yaml-language-server: $schema=schema.json
about: The model answers on the very last turn that it is allowed, which must count as finished.
prompt: Which room is the review in? Start from index.md.
files:
  index.md: Meetings are listed in meetings.md.
  meetings.md: The review is in room 214.
limits: {max_turns: 3}
script:
  - call: {read_file: {path: index.md}}
  - call: {read_file: {path: meetings.md}}
  - find: {room: 'room (\d+)'}
    say: It is in room ${room} (meetings.md).
expect:
  answer_contains: ["214"]
