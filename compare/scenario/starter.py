"""The scenario that `agent-compare new` writes."""

TEMPLATE = """\
about: One sentence on what this scenario shows.
prompt: What did the pilot cost?
files:
  notes.md: The pilot cost 4200 euros.
limits: {max_turns: 8}

# The scripted model's replies, in order. A live run takes only the faults from here.
script:
  - call: {read_file: {path: notes.md}}
  - faults: [{status: 529}]
    find: {cost: 'cost (\\d+) euros'}
    say: It cost ${cost} euros (notes.md).

expect:
  answer_matches: '4,?200'
"""
