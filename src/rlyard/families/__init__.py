"""The problem families, one folder each. None imports another."""
