"""One file for the rules of each game."""
