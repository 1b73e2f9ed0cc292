# yaml-language-server: $schema=schema.json
about: An old export is not UTF-8, and the model's code prints raw bytes.
prompt: What is the total in export.txt?
files:
  # "Café Müller, total 1280" in Latin-1, then two stray bytes.
  export.txt: {base64: Q2Fm6SBN/GxsZXIsIHRvdGFsIDEyODAK//4=}
script:
  - call: {read_file: {path: export.txt}}
  - call:
      run_python:
        code: |
          import sys
          sys.stdout.buffer.write(open("export.txt", "rb").read() + b"\xed\xa0\x80")
  - find: {total: 'total (\d+)'}
    say: The total is ${total} (export.txt).
expect:
  answer_matches: '1,?280'
