"""What is known about test runners: how to detect one, read its results and run only some tests."""

from autoresearch.ecosystems.conventions import Detected, is_test_file
from autoresearch.ecosystems.detection import detect
from autoresearch.ecosystems.reading import read_results
from autoresearch.ecosystems.results import CaseOutcome, CaseResult, Results
from autoresearch.ecosystems.selection import only

__all__ = [
    "CaseOutcome",
    "CaseResult",
    "Detected",
    "Results",
    "detect",
    "is_test_file",
    "only",
    "read_results",
]
