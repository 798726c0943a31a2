"""MLflow's file store, and what it shares with MLflow's database."""
