prompt: Say hello.
script:
  - faults: [{status: 529, times: 7}]
    say: Hello.
