"""The gateway to Slurm."""
