"""One rule per module, each over the arrays of one series."""
