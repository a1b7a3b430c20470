# Snakemake schedules the stages that the dvc.yaml files describe. See docs/pipeline.md.

from rlyard.study import RULES


rule all:
    """Every family, and the report on them."""
    localrule: True
    input:
        "results/report.html",
        "results/summary.csv",


include: RULES
