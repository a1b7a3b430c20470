"""Solving a user's own routing problem, outside any study."""
