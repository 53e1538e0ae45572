# Every key that 0.1.0 had, none with its default. It must always load.
gates: [security]
depth: deep
fail_on: medium
on_incomplete: pass
max_comments: 3
drafts: true
forks: keyless
keyless_authors: ["renovate[bot]"]
self_dismiss: false
commands: { lint: make lint }
prove: true
prove_top: 2
max_cost: 1.5
max_cost_per_pull_request: 6
paths: { include: billing/, ignore: [docs/, "*.csv"] }
instructions:
  - { paths: "billing/**", text: Money is in cents. }
guidelines: [STYLE.md]
model:
  name: a-model
  provider: bedrock
  effort: low
  prices: { input: 1, output: 5, cache_write: 1.25, cache_read: 0.1 }
  max_output_tokens: 8000
  tool_turns: 2
  concurrency: 4
  deadline_minutes: 5
predict:
  goal: Rounding
  personas: 4
  rounds: 1
  adversarial: true
  budget: 10
  custom_personas:
    - { name: Auditor, role: an accountant, expertise: ledgers, bias: Assumes that a cent is missing. }
security: { focus: Injection, iterations: 3 }
ship:
  required: [conflict_markers, description, lock_file, migrations, breaking_changes, tests]
  commands: [make lint]
  deploy:
    prepare: make dist
    dry_run: make rehearse
    ship: make deploy
    verify: make smoke
    rollback: make undo
    timeout_minutes: 10
reason:
  mode: debate
  domain: product
  iterations: 4
  convergence: 2
  judges: 3
  judge_personas: [a DBA, an accountant, a customer]
  no_synthesis: true
  temperature: low
improve: { web_search: true }
regression:
  setup: make setup
  test: make test
  e2e: make e2e
  reruns: 2
  max_runs: 20
  bisect: false
  timeout_minutes: 5
  memory_mb: 1024
  api_contract: { python: billing, openapi: api/*.yaml, command: make api }
  data_migration: { command: make migrate, database_url: "postgresql://db/billing_test", services: db }
  performance: { command: make bench, samples: 5 }
  resource: { command: make dist, memory_mb: 500, artifacts: dist/, artifacts_mb: 2 }
  visual_ui: { command: make shots, images: shots/*.png }
