"""The classical optimisers. Each searches the box [-1, 1]^D."""
