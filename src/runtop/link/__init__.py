"""Carry views to monitor processes, local or remote, and snapshots back."""
