"""One file for each method that has nothing to train."""
