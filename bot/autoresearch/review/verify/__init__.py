"""Checks on a finding: its quote, a fresh reader's opinion, and a test."""
