"""Decides which stages run, and runs them. Only this layer imports DVC and Snakemake."""
