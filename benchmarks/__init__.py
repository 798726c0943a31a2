"""runtop measured beside its peers."""
