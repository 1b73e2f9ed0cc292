# yaml-language-server: $schema=schema.json
about: The answer must be an object with a whole number in it, and the model first writes a word.
prompt: How many pallets arrived, and at which dock? Answer in JSON.
settings:
  output_schema:
    type: object
    properties:
      pallets: {type: integer}
      dock: {type: string}
    required: [pallets, dock]
    additionalProperties: false
files:
  delivery.md: Twelve pallets (12) arrived at dock B.
script:
  - call: {read_file: {path: delivery.md}}
  - say: '{"pallets": "twelve", "dock": "B"}'
  - find: {pallets: '\((\d+)\)'}
    say: '{"pallets": ${pallets}, "dock": "B"}'
expect:
  answer_matches: '"pallets": ?12'
