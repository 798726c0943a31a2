"""From the notices in a log to the failures that they tell of."""
