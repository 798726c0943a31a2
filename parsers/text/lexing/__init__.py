"""Bytes to lines, and each line to a skeleton and its numbers."""
