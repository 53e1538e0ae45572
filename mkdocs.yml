# `mkdocs serve` shows the manual. The build makes no network request; a browser fetches Mermaid to draw diagrams.
site_name: Autoresearch
site_description: A pull-request gate that shows its evidence, and is never green when it did not look.
hooks: [docs/hooks.py]
exclude_docs: |
  *.py
  *.j2
  __pycache__/
watch: [README.md, CHANGELOG.md, CONTRIBUTING.md]

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight]
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default }
    - { media: "(prefers-color-scheme: dark)", scheme: slate }

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - toc:
      permalink: true
      # The same anchors as GitHub makes.
      slugify: !!python/object/apply:pymdownx.slugs.slugify { kwds: { case: lower } }
  - pymdownx.highlight
  - pymdownx.superfences:
      custom_fences:
        - { name: mermaid, class: mermaid, format: !!python/name:pymdownx.superfences.fence_code_format "" }

nav:
  - Contents: index.md
  - Overview: overview.md
  - Tutorial: tutorial.md
  - How-to:
      - how-to/rollout.md
      - how-to/existing-ci.md
      - how-to/monorepo.md
      - how-to/forks.md
      - how-to/cost.md
      - how-to/team-rules.md
      - how-to/before-the-push.md
      - how-to/audit.md
      - how-to/shared-settings.md
      - how-to/app.md
      - how-to/upgrading.md
  - Troubleshooting: troubleshooting.md
  - Commands:
      - commands/ship.md
      - commands/regression.md
      - commands/security.md
      - commands/predict.md
      - commands/backtest.md
      - commands/debug.md
      - commands/fix.md
      - commands/loop.md
      - commands/orchestrator.md
      - commands/chains.md
      - commands/reason.md
      - commands/scenario.md
      - commands/probe.md
      - commands/improve.md
      - commands/learn.md
      - commands/evals.md
      - commands/deploy.md
  - Reference:
      - reference/settings.md
      - reference/flags.md
      - reference/cli.md
      - reference/action.md
      - reference/comments.md
      - reference/test-commands.md
      - reference/operations.md
      - CHANGELOG.md
  - Explanation:
      - how-a-review-works.md
      - threat-model.md
      - architecture.md
      - benchmarks.md
      - CONTRIBUTING.md
