"""Artificial life: plants, herbivores and predators on a torus."""
