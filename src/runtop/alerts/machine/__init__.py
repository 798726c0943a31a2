"""Rules over readings of the GPUs and the scheduler, rather than over a log."""
