"""Graphs, unit libraries, goals, and the checker that judges every schedule."""
