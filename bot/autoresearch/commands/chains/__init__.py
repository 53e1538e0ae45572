"""Commands that run one after another, in a given order or as the orchestrator picks them."""
