# yaml-language-server: $schema=schema.json
about: The user interrupts a slow export, and asks for something quicker.
prompt:
  - Export every order of customer 5821.
  - That takes too long. Just tell me which customer I asked about.
before_prompt: {2: interrupt}
tools:
  export_orders:
    description: Write all of a customer's orders to a file. This is slow.
    input: {customer: string}
    run: |
      import time
      time.sleep(8)
      open("orders.csv", "w").write("order,euros\n")
      print("Exported.")
script:
  - call: {export_orders: {customer: "5821"}}
  - say: The export is done.
  - prompt: 2
    find: {customer: 'order of customer (\d+)'}
    say: You asked about customer ${customer}.
expect:
  answer_contains: ["5821"]
  files:
    orders.csv: {absent: true}
