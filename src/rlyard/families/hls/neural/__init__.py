"""The graph network, what it sees, and how it is trained."""
