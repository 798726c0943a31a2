"""Curves as braille charts and sparklines."""
