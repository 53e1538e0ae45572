"""What is known about test runners: how to detect one, read its results and run only some tests."""

from autoresearch.execution.runners.conventions import Detected, is_test_file
from autoresearch.execution.runners.detection import detect
from autoresearch.execution.runners.reading import read_results
from autoresearch.execution.runners.results import CaseResult, Outcome, Results
from autoresearch.execution.runners.selection import only

__all__ = ["CaseResult", "Detected", "Outcome", "Results", "detect", "is_test_file", "only", "read_results"]
