"""Learning and planning where the states can be counted."""
