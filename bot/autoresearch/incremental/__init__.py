"""Spends model calls only on what is new, and follows findings from one review to the next."""
