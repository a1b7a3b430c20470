"""Reading routing problems and solutions from users' files."""
