"""One stage's process. It and the layers below import neither Snakemake nor DVC."""
