"""rlyard.minimize and rlyard.Minimizer, for users' own functions."""
