"""The names of the jobs in the workflow that `init` writes. A job's check has its name."""

SHIP_JOB = "autoresearch / ship"
"""The one check to require."""
REGRESSION_JOB = "autoresearch / regression"
