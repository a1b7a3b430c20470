"""Population optimisers. Each runs a batch of episodes in the box [-1, 1]^D."""
