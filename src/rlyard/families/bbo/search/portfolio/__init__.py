"""A portfolio of optimisers, and the controllers that share a budget among them."""
