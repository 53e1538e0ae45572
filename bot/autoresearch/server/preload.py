"""Imported once, by the process from which jobs are forked, so that no job spends seconds on imports."""

import gc
import sqlite3  # noqa: F401

import psycopg  # noqa: F401
import sqlalchemy.dialects.postgresql
import sqlalchemy.dialects.sqlite  # noqa: F401

import autoresearch.commands.security.scanners
import autoresearch.flows.findings
import autoresearch.model.transport
import autoresearch.server.attempt
import autoresearch.server.isolation  # noqa: F401

# A collection in a child would touch, and so copy, every page of these objects.
gc.freeze()
