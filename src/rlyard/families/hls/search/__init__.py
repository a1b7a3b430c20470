"""Classical scheduling: compiled decoders, bounds, and the search over allocations."""
