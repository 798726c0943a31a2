"""Decide which files form a run, and keep its series."""
