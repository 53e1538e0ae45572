"""probe's arguments."""

from autoresearch.lab.saturation.arguments import SaturationArguments


class ProbeArguments(SaturationArguments):
    command = "probe"
    keys = ("topic", "scope", "context", "iterations")
    free_text = "topic"
    example = "Customers can cancel an order"
