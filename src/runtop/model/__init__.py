"""Typed values that cross between the parts, and what is known about metric names."""
