"""The instances on which the best agent and the baselines' settings are chosen."""

from pathlib import Path

from rlyard.families.graph.victims import held_out, load_victims, save_victims


def instances(train: Path, scratch: Path) -> Path:
    """The graphs of the train split that training leaves out."""
    cases = load_victims(train)
    save_victims(scratch, {name: case.take(held_out(case)) for name, case in cases.items()})
    return scratch
