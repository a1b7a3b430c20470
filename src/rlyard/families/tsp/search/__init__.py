"""Compiled local search: `kernels` does the work, and the other modules prepare it."""
