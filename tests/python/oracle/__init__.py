"""Runs the same calls in PyTorch and in tensel, and compares what happens."""
