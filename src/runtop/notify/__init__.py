"""Deliver alerts without delaying the monitor."""
