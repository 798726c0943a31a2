"""Lines that tell of trouble, or of what a job is doing."""
