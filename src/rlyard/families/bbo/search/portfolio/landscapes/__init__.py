"""Compiled test functions, on which a whole slice runs without a return to Python."""
