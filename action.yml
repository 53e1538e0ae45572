name: Autoresearch
description: Reviews a pull request, shows its evidence, and is never green when it did not look.
branding:
  icon: check-circle
  color: blue

inputs:
  anthropic-api-key:
    description: The model's key. Without one, a change that needs a review is INCOMPLETE.
    default: ""
  anthropic-workspace-id:
    description: The id of the workspace to use, for a key that is not scoped to one.
    default: ""
  github-token:
    description: "Needs `contents: read`, `pull-requests: write` and `checks: write`; for an audit, `contents: read`, `actions: read` and `security-events: write`."
    default: ${{ github.token }}
  gates:
    description: The gates to run, with commas. By default predict and security. Here, regression runs only in the sandbox.
    default: ""
  sarif:
    description: SARIF files from earlier steps, one to a line. Their results are ranked and posted with ours.
    default: ""
  stage:
    description: For a slash command. `answer` leaves what changes the review to a later job, `record`. By default, both. On a push, `enforce` has open pull requests decided again if it ends shadow or advisory mode.
    default: ""
  scope:
    description: For an audit, on `schedule` or `workflow_dispatch`. The files to audit, with commas or one to a line. By default, all.
    default: ""
  model:
    description: For an audit. Set to false for the scanners alone, which need no key.
    default: "true"
  state-key:
    description: For an audit. A secret of 32 characters or more that encrypts its state. By default, the model's key.
    default: ""
  cloud:
    description: Set to true to install the libraries for Bedrock and Vertex.
    default: "false"

outputs:
  verdict:
    description: PASS, FAIL or INCOMPLETE.
    value: ${{ steps.review.outputs.verdict }}
  verdicts:
    description: What the ship job needs to know. Make it an output of the job. It is packed as Braille patterns, since the runner drops an output that holds any line of a secret.
    value: ${{ steps.review.outputs.verdicts }}
  head:
    description: The commit that was reviewed.
    value: ${{ steps.review.outputs.head }}
  findings:
    description: The number of open findings.
    value: ${{ steps.review.outputs.findings }}
  blockers:
    description: How many of them block.
    value: ${{ steps.review.outputs.blockers }}
  cost-usd:
    description: What this run spent on the model.
    value: ${{ steps.review.outputs.cost-usd }}
  report:
    description: The folder with review.json and the other reports.
    value: ${{ steps.review.outputs.report }}
  record:
    description: From the `answer` stage, true if the command needs the `record` stage.
    value: ${{ steps.review.outputs.record }}
  state-file:
    description: From an audit, its encrypted state. Upload it as an artifact for the next run.
    value: ${{ steps.review.outputs.state-file }}
  state-name:
    description: The name to give that artifact.
    value: ${{ steps.review.outputs.state-name }}

runs:
  using: composite
  steps:
    - name: Install Autoresearch
      shell: bash
      env:
        LOCK: ${{ inputs.cloud == 'true' && 'cloud' || 'runtime' }}
      run: bash "$GITHUB_ACTION_PATH/requirements/install.sh" "$RUNNER_TEMP/autoresearch" "$LOCK"

    - id: review
      name: Review
      shell: bash
      env:
        ANTHROPIC_API_KEY: ${{ inputs.anthropic-api-key || env.ANTHROPIC_API_KEY }}
        ANTHROPIC_WORKSPACE_ID: ${{ inputs.anthropic-workspace-id || env.ANTHROPIC_WORKSPACE_ID }}
        GITHUB_TOKEN: ${{ inputs.github-token }}
        AUTORESEARCH_GATES: ${{ inputs.gates }}
        AUTORESEARCH_STAGE: ${{ inputs.stage }}
        AUTORESEARCH_SARIF: ${{ inputs.sarif }}
        AUTORESEARCH_SCOPE: ${{ inputs.scope }}
        AUTORESEARCH_MODEL: ${{ inputs.model }}
        AUTORESEARCH_STATE_KEY: ${{ inputs.state-key }}
      # The console script, as `python -m` would import from the pull request's checkout.
      run: '"$RUNNER_TEMP/autoresearch/bin/autoresearch" action'
