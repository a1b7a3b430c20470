"""Graphs, unit libraries and goals, their generators, and how a schedule is checked and drawn."""
