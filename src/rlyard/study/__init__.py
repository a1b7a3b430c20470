"""Studies: their params, their stages, and how they are made and scheduled."""
