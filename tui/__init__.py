"""Draw a snapshot, and turn keys into the next view."""
