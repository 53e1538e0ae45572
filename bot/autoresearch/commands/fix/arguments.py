"""fix's arguments."""

from pydantic import TypeAdapter, ValidationError

from autoresearch.commands.ratchet.arguments import RatchetArguments
from autoresearch.domain.places import file_of
from autoresearch.settings.schema import Settings


class FixArguments(RatchetArguments):
    command = "fix"
    scripts = ("check", "guard")
    usual_limit = 20

    def _is_on(self, switch: str) -> bool:
        try:
            return TypeAdapter(bool).validate_python(self.values.get(switch, "false") or True)
        except ValidationError as error:
            raise self._mistake(f"`{switch}` must be `true` or `false`.") from error

    @property
    def builds(self) -> bool:
        return self._is_on("as-feature")

    @property
    def keeps_tests(self) -> bool:
        """Whether a proof's test goes into the commits."""
        return not self._is_on("no-proof-tests")

    def applied_to(self, settings: Settings) -> Settings:
        _ = self.keeps_tests, self.builds
        return super().applied_to(settings)

    @property
    def scope(self) -> tuple[str, ...]:
        """A finding's `path:line` stands for its file."""
        return tuple(map(file_of, super().scope))
