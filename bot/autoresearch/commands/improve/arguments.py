"""improve's arguments."""

from autoresearch.lab.saturation.arguments import SaturationArguments


class ImproveArguments(SaturationArguments):
    command = "improve"
    keys = ("profile", "scope", "context", "iterations")
    free_text = "profile"
    example = "Small shops that sell abroad"
