"""top for ML training runs."""
