"""A policy network and a value network, for any kind of action, and the steps they learn from."""
