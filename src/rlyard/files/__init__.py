"""Reading and writing users' files, for any family."""
