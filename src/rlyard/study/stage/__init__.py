"""Everything that runs inside a stage. It imports neither Snakemake nor DVC."""
