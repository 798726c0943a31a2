"""Join the stages: files in, snapshots out."""
