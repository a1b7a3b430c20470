"""What `rlyard play control` runs."""
