# yaml-language-server: $schema=schema.json
about: Summarise a folder of meeting notes into a report.
prompt: >-
  Summarise the notes into report.md. It must give the launch date and the budget as they stand
  now, and the main open risk.
workspace: workspaces/notes
script:
  - call: {list_files: {}}
  - call:
      - read_file: {path: 01-kickoff.md}
      - read_file: {path: 02-design.md}
      - read_file: {path: 03-review.md}
  - find:
      launch: '[Ll]aunch (?:is planned for|moves to) (\d+ \w+)'
      budget: 'budget (?:is|rises to) (\d+) euros'
      risk: 'Open risk: (.+)'
    call:
      write_file:
        path: report.md
        content: |
          # Library self-checkout

          - Launch: ${launch} (03-review.md)
          - Budget: ${budget} euros (02-design.md)
          - Main risk: ${risk} (03-review.md)
  - say: I wrote report.md from the three notes.
expect:
  files:
    report.md:
      matches: ['19(th)? May|May 19', '23,?500', '(?i)RFID|tags']
