prompt: Hello?
limits: {request_seconds: 1}
script:
  - {faults: {stall: 2}, say: Hello.}
