paths:
  ignore: [docs/reference/flags.md, config/autoresearch.schema.json] # both are generated

instructions:
  - paths: "tests/**"
    text: The keys and vulnerable code in these files are made up, for the scanners to find.

regression:
  setup: python3 bootstrap.py install
  test: .venv/bin/python -m pytest --numprocesses=auto --junitxml={report}
