# yaml-language-server: $schema=schema.json
about: A travel desk rebooks a cancelled train, and finds that the first choice is full.
system: |
  You rebook journeys for a travel desk. Choose the earliest train that has a seat.
  Cancel nothing unless the traveller asks. End with the train and its time.
prompt: My train from Lyon to Turin on booking K72 was cancelled. Please get me there today.
tools:
  find_trains:
    description: List today's remaining trains between two cities.
    input: {origin: string, destination: string}
    returns: '${origin} to ${destination}: train 9241 at 11:40, train 9245 at 14:10.'
  reserve_seat:
    description: Move a booking to another train.
    input: {booking: string, train: integer}
    results:
      - {input: {booking: K72, train: 9241}, returns: Train 9241 is full., error: true}
    returns: 'Booking ${booking} is now on train ${train}, in seat 54.'
  cancel_booking:
    description: Cancel a booking, and refund its fare.
    input: {booking: string}
    returns: 'Booking ${booking} is cancelled.'
script:
  - call: {find_trains: {origin: Lyon, destination: Turin}}
  - find: {first: 'train (\d+) at 11:40'}
    call: {reserve_seat: {booking: K72, train: "${first}"}}
  - find: {second: 'train (\d+) at 14:10'}
    say: That train is full, so I will try the next.
    call: {reserve_seat: {booking: K72, train: "${second}"}}
  - find: {seat: 'in seat (\d+)'}
    say: You are on train ${second} at 14:10, in seat ${seat}.
expect:
  answer_contains: ["9245", "54"]
  calls: {cancel_booking: 0}
