"""Networks, and what the agents that use them share."""
