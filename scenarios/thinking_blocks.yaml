# yaml-language-server: $schema=schema.json
about: The model thinks before each call, and its signed thinking has to go back untouched.
prompt: What is the price of the plan that we are on?
files:
  account.md: We are on the Team plan.
  prices.md: Solo costs 9 euros. Team costs 49 euros.
script:
  - think: First I need to know which plan this is.
    call: {read_file: {path: account.md}}
  - think: Now I can look up its price.
    call: {read_file: {path: prices.md}}
  - think: Both facts are here, so I can answer.
    find: {price: 'Team costs (\d+)'}
    say: The Team plan costs ${price} euros (account.md, prices.md).
expect:
  answer_contains: ["49"]
