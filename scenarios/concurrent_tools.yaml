# yaml-language-server: $schema=schema.json
about: One reply asks three slow warehouses for their stock, and then writes a note.
prompt: How many pumps do we have in each warehouse? Leave a note that you checked.
tools:
  stock:
    description: Ask a warehouse how many pumps it holds. This is slow.
    input: {warehouse: string}
    read_only: true
    run: |
      import time
      time.sleep(0.6)
      count = {"Leeds": 14, "Ghent": 9, "Porto": 31}[input["warehouse"]]
      print(input["warehouse"], "holds", count, "pumps.")
  write_file: {}
script:
  - call:
      - stock: {warehouse: Leeds}
      - stock: {warehouse: Ghent}
      - stock: {warehouse: Porto}
      - write_file: {path: checked.md, content: All three were checked.}
  - find: {leeds: 'Leeds holds (\d+)', ghent: 'Ghent holds (\d+)', porto: 'Porto holds (\d+)'}
    say: Leeds has ${leeds}, Ghent ${ghent} and Porto ${porto}.
expect:
  answer_contains: [Leeds has 14, Porto 31]
