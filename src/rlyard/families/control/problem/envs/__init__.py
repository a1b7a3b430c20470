"""The environments that are written here, and the plain, checked form that all are given."""
