"""probe's arguments."""

from autoresearch.commands.saturation.arguments import SaturationArguments


class ProbeArguments(SaturationArguments):
    command = "probe"
    example = "Customers can cancel an order"
