"""The run files of Weights & Biases."""
