"""plan's arguments."""

from autoresearch.commands.ratchet.arguments import RatchetArguments


class PlanArguments(RatchetArguments):
    command = "plan"
