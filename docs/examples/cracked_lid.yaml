prompt: My kettle from order 1001 arrived with a cracked lid. Can I have my money back?
script:
  - call: {lookup_order: {order_id: "1001"}}
  - call: {issue_refund: {order_id: "1001"}}
  - find: {reference: 'reference is (R-\d+)'}
    say: I have refunded it, under reference ${reference}.
expect:
  answer_contains: [R-7731]
  calls: {issue_refund: 1}
  files:
    refunds.log: {equals: "1001"}
