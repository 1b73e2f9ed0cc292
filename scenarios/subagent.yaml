# yaml-language-server: $schema=schema.json
about: The model hands a long log to a helper, so that only one line comes back.
prompt: Which valve failed last night?
settings:
  subagents:
    reader:
      description: Reads long files, and reports what matters.
      prompt: You read files for another agent. Answer in one sentence.
files:
  night.log: {text: "02:10 pressure is normal on every line\n", times: 200}
  alarms.log: 03:42 the fault is in valve 17
script:
  - call: {delegate: {agent: reader, task: Read night.log and alarms.log and say what went wrong.}}
    child:
      - call:
          - read_file: {path: night.log}
          - read_file: {path: alarms.log}
      - find: {valve: 'fault is in valve (\d+)'}
        say: The fault is in valve ${valve}.
  - find: {valve: 'fault is in valve (\d+)'}
    say: Valve ${valve} failed (alarms.log).
expect:
  answer_contains: [Valve 17]
