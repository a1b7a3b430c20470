"""The instances on which the best agent and the baselines' settings are chosen."""

from pathlib import Path

from rlyard.families.hls.problem.cases import load_cases, save_cases


def instances(train: Path, scratch: Path) -> Path:
    """The graphs of the train split that training leaves out."""
    save_cases(scratch, (case for case in load_cases([train]) if case.validation))
    return scratch
