"""Exact points as pandas data frames, and those as files."""
