# Save as .github/workflows/autoresearch-enforce.yml. In shadow and advisory mode every check passes. When a
# push ends that mode, this runs the required check of each open pull request again. It needs no key.
name: autoresearch-enforce

on:
  push:
    branches: ["**"]
    paths: [.github/autoresearch.yml, .github/autoresearch.yaml, .github/autoresearch-shared.yml]

permissions: {}

jobs:
  enforce:
    name: enforce
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      actions: write # to run the ship jobs again
      contents: read
      pull-requests: read
    steps:
      - uses: OWNER/autoresearch@COMMIT
        with:
          stage: enforce
