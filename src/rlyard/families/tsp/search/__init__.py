"""Compiled local search: `kernels` and `crossover` do the work, and the others direct it."""
