"""Finds the code that a stage runs, and fingerprints it."""
