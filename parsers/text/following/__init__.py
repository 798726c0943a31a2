"""What lines mean in their order: steps, series, facts and runs."""
