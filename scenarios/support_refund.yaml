# yaml-language-server: $schema=schema.json
about: A shop's support desk checks an order against its policy, and refunds it.
system: |
  You answer for a shop's support desk. Look up the order and the policy before you act.
  Never refund more than was paid. End with a short reply to the customer.
prompt: My kettle from order 1001 arrived with a cracked lid. Can I have my money back?
tools:
  lookup_order:
    description: Find an order by its number.
    input: {order_id: string}
    returns: 'Order ${order_id}: one kettle, paid 42.50 euros, delivered 6 days ago.'
  search_kb:
    description: Search the shop's policies.
    input: {query: string}
    returns: Goods that arrive damaged are refunded in full within 30 days of delivery.
  issue_refund:
    description: Refund an order. This cannot be undone.
    input: {order_id: string, euros: number}
    run: |
      with open("refunds.log", "a") as log:
          print(input["order_id"], input["euros"], file=log)
      print("Refunded. The reference is R-7731.")
script:
  - say: I will check the order and our policy.
    call:
      - lookup_order: {order_id: "1001"}
      - search_kb: {query: damaged on arrival}
  - find: {paid: 'paid ([\d.]+) euros'}
    call: {issue_refund: {order_id: "1001", euros: "${paid}"}}
  - find: {reference: 'reference is (R-\d+)'}
    say: I am sorry about the lid. I have refunded ${paid} euros, under reference ${reference}.
expect:
  answer_contains: [R-7731]
  calls: {issue_refund: 1}
  files:
    refunds.log: {equals: 1001 42.5}
