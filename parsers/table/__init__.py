"""Rows of named numbers, from a CSV file or a JSON document, become runs and series."""
