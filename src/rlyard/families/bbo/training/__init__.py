"""How the agents learn."""
