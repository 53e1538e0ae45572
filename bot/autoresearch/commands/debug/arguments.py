"""debug's arguments."""

from autoresearch.commands.arguments import Arguments


class DebugArguments(Arguments):
    command = "debug"
    usual_limit = 15

    @property
    def symptom(self) -> str:
        return self.text("symptom")

    @property
    def hypotheses(self) -> list[str]:
        lines = (line.strip().removeprefix("- ") for line in self.values.get("hypotheses", "").split("\n"))
        return list(filter(None, lines))
