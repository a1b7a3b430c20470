"""The environments that are written here, and what the pixel games need."""
