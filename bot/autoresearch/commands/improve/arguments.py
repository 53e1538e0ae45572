"""improve's arguments."""

from autoresearch.commands.saturation.arguments import SaturationArguments


class ImproveArguments(SaturationArguments):
    command = "improve"
    example = "Small shops that sell abroad"
