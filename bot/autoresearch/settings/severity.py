"""How bad a finding is."""

from autoresearch.values import Choice


class Severity(Choice):
    CRITICAL = "CRITICAL"
    HIGH = "HIGH"
    MEDIUM = "MEDIUM"
    LOW = "LOW"

    @property
    def weight(self) -> int:
        return {"CRITICAL": 4, "HIGH": 3, "MEDIUM": 2, "LOW": 1}[self]

    def reaches(self, threshold: "Severity | None") -> bool:
        """Whether this is `threshold` or worse. Nothing reaches no threshold."""
        return threshold is not None and self.weight >= threshold.weight


def worse(*severities: Severity) -> Severity:
    return max(severities, key=lambda severity: severity.weight)
