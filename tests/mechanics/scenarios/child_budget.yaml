about: The budget ends inside a subagent.
prompt: Which valve failed last night?
settings:
  subagents:
    reader: {description: Reads long files., prompt: You read files for another agent.}
files:
  night.log: {text: "02:10 pressure is normal on every line\n", times: 900}
limits: {cost_usd: 0.01}
script:
  - call: {delegate: {agent: reader, task: Read night.log twice and say what went wrong.}}
    child:
      - {call: {read_file: {path: night.log}}, times: 3}
      - say: Nothing went wrong.
  - say: No valve failed.
