"""One file for each classical method."""
