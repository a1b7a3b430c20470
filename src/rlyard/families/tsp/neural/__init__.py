"""The policy network that both agents train: its environment, training and decoding."""
