"""Instances, where they come from, and how routes are checked."""
