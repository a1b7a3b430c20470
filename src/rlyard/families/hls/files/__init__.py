"""Reads users' DOT files and unit libraries."""
