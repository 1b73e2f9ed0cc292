# yaml-language-server: $schema=schema.json
about: One long task in which a tool is unknown, a file is huge, the API keeps failing and the answer is cut.
prompt: >-
  Write handover.md for the morning shift. It must give the number of failed checkouts in
  shop.log, and the ticket that is open.
files:
  tickets.md: Ticket 5120 is open. The card reader times out.
  shop.log: {text: "checkout ok\ncheckout ok\ncheckout FAILED\ncheckout ok\n", times: 2600}
script:
  - think: I should see what is here before anything else.
    call: {list_files: {}}
  - call: {search_tickets: {state: open}}
  - faults: [{status: 429, retry_after: 1}]
    call:
      - read_file: {path: tickets.md}
      - read_file: {path: shop.log}
  - call: {run_python: {code: 'print(open("shop.txt").read().count("FAILED"))'}}
  - faults: [{drop: error_event}]
    call: {run_python: {code: 'print("failed:", open("shop.log").read().count("FAILED"))'}}
  - faults: [{status: 529, times: 3}]
    find: {failed: 'failed: (\d+)', ticket: 'Ticket (\d+) is open'}
    call:
      write_file:
        path: handover.md
        content: |
          ${failed} checkouts failed overnight. Ticket ${ticket} is open.
  - say: I wrote handover.md, from shop.log and
    stop: max_tokens
  - say: " tickets.md."
expect:
  files:
    handover.md: {contains: ["5120"], matches: '2,?600'}
