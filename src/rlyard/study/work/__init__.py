"""Trains, scores and tunes methods, in a stage or in a notebook."""
