"""Studies: their params, their stages, and how they are made and scheduled."""

from pathlib import Path

RULES = str(Path(__file__).with_name("snakemake_adapter") / "rules.smk")  # a Snakefile includes it
