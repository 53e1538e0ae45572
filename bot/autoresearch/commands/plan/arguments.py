"""plan's arguments."""

from autoresearch.lab.ratchet.arguments import RatchetArguments


class PlanArguments(RatchetArguments):
    command = "plan"
    keys = ("goal", "scope", "context")
    free_text = "goal"
