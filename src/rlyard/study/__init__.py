"""Studies. Each folder imports only those before it: base, code, params, work, stage, schedule,
commands."""

from pathlib import Path

RULES = str(Path(__file__).with_name("schedule") / "rules.smk")  # a Snakefile includes it
