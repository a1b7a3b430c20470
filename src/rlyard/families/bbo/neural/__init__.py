"""What an agent sees, its networks, and how their outputs steer an optimiser."""
