"""The functions to minimise, as batched tensor programs."""
