"""Instances, where they come from, and how a tour is checked."""
