"""Learning code that is not tied to one family."""
