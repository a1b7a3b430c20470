"""Solving a user's own instance, outside any study."""
