# Save as .github/workflows/autoresearch.yml, and add the secret ANTHROPIC_API_KEY.
name: autoresearch

on:
  pull_request:
    # `edited` covers a change of base branch. A run that finds nothing new calls no model.
    types: [opened, synchronize, reopened, ready_for_review, edited]

permissions: {}

jobs:
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read # `write` also lets it resolve the threads of fixed findings
      pull-requests: write # comments
      checks: write # the check run
    # One run at a time writes to a pull request, and none is cancelled half-way.
    concurrency:
      group: autoresearch-${{ github.event.pull_request.number }}
      queue: max
    steps:
      # No checkout is needed. Put the repository that you took Autoresearch from, and a commit of it.
      - uses: OWNER/autoresearch@COMMIT
        with:
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}

  # This job runs the pull request's code. Give it no secrets, and no permission to write.
  regression:
    name: autoresearch / regression
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
    steps:
      # Install the toolchains that your tests need here, and add their services above.
      - id: regression
        uses: OWNER/autoresearch/actions/regression@COMMIT
      - if: always() && steps.regression.outputs.verdict-file
        uses: actions/upload-artifact@v6
        with:
          name: autoresearch-regression
          path: ${{ steps.regression.outputs.verdict-file }}
          overwrite: true
