# yaml-language-server: $schema=schema.json
about: The model asks for three files in one reply, and needs all three back together.
prompt: How many orders did each of the three shops take?
files:
  north.md: The north shop took 312 orders.
  south.md: The south shop took 187 orders.
  harbour.md: The harbour shop took 245 orders.
script:
  - call:
      - read_file: {path: north.md}
      - read_file: {path: south.md}
      - read_file: {path: harbour.md}
  - find: {north: 'north shop took (\d+)', south: 'south shop took (\d+)', harbour: 'harbour shop took (\d+)'}
    say: North took ${north}, south ${south} and harbour ${harbour}.
expect:
  answer_contains: ["312", "187", "245"]
