title: Do we need the SDK?
notes: Ask who has written an agent loop.
slides:
  - title: Our situation
    text: |
      One support agent, three tools.
      It fell over twice last month.
  - scenario: overload
    notes: This is what happened to us both times.
