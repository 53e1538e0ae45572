"""Imported once, by the process from which jobs are forked, so that no job spends seconds on imports."""

import gc
from importlib import import_module

_MODULES = (
    # Every job's process runs the console script's imports again.
    "autoresearch.cli.main",
    "autoresearch.review.scanners.scanning",
    "autoresearch.review.pipeline",
    "autoresearch.model.client",
    "autoresearch.model.transport",
    "autoresearch.server.attempt",
    "autoresearch.server.isolation",
    "psycopg",
    "sqlalchemy.dialects.postgresql",
    "sqlalchemy.dialects.sqlite",
    "sqlite3",
)

# Imports leave next to no garbage, and looking for it would take a quarter of their time.
gc.disable()
try:
    for _name in _MODULES:
        import_module(_name)
    # A collection in a child would touch, and so copy, every page of these objects.
    gc.freeze()
finally:
    gc.enable()
