"""The environment, the policy network that both agents train, and its decoding."""
