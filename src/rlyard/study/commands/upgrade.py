"""Brings the files of a study that an earlier release made to today's form."""

import difflib
import hashlib
import json
from collections.abc import Iterator
from pathlib import Path

from rlyard.contract import InputError
from rlyard.study.base.layout import DATA, PACKAGE_LINK, RESULTS, WORKFLOW, Layout, write_whole
from rlyard.study.commands.init import COPIED, copied_text
from rlyard.study.params.blocks import read_params
from rlyard.study.params.check import check_methods, check_outline
from rlyard.study.params.stage_files import (
    GENERATED_LINE,
    STUDY_STAGES,
    add_assets,
    lacks_specs,
    write_stage_files,
)
from rlyard.study.schedule.dvc_locks import holding_the_study
from rlyard.study.schedule.housekeeping import prepare_study
from rlyard.study.stage.keeping import set_aside

_RELEASED = Path(__file__).with_name("released_files.json")  # the hashes that each file has had
_SNAKEFILE, _OLD_RULES = Path("Snakefile"), WORKFLOW / "stages.smk"
_OLD_RUNNER = "rlyard.study.runner"
_FORWARDING_RULES = "from rlyard.study import RULES\n\n\ninclude: RULES\n"


def upgrade_study() -> Iterator[str]:
    """Brings the study's files to today's form, and yields what it did.

    A file that is as a release wrote it is replaced. One that the user has edited is kept if it
    can still work, and is otherwise set aside.
    """
    params = read_params()
    prepare_study()
    with holding_the_study():
        yield from _retire_first_form(list(params))
        add_assets(list(params))
        specs = check_outline(params)
        for name in COPIED:
            yield from _renew(Path(name), copied_text(name))
        is_forwarding = _OLD_RULES.exists() and _text(_OLD_RULES) == _FORWARDING_RULES
        if is_forwarding and _text(_SNAKEFILE) == copied_text("Snakefile"):
            _OLD_RULES.unlink()
            yield f"Removed {_OLD_RULES}, whose rules are now in the package"
        for path in write_stage_files(specs):
            yield f"Generated {path}"
        try:
            check_methods(specs)
        except InputError as error:
            yield f"Before the study can run, mend this: {error}"


def _retire_first_form(families: list[str]) -> Iterator[str]:
    """Takes away what only rlyard 0.1 could run: its rules, stages, links and receipts."""
    if _OLD_RULES.exists() and _OLD_RUNNER in _text(_OLD_RULES):
        yield from _retire(_OLD_RULES, "Copy any rule of your own to the Snakefile")
        write_whole(_OLD_RULES, _FORWARDING_RULES)  # an edited Snakefile goes on including it
    if lacks_specs(STUDY_STAGES):  # today's report writes these too
        taken = filter(Path.exists, (RESULTS / "README.md", RESULTS / "comparisons.csv"))
        set_aside(taken, "has the name of a file of the report")
    for path in filter(lacks_specs, [STUDY_STAGES, *WORKFLOW.glob("*/dvc.yaml")]):
        yield from _retire(path, "Copy any stage of your own to a dvc.yaml in another folder")
        # An empty generated file, so that the family does not pass for one new to the study.
        write_whole(path, f"{GENERATED_LINE}\n")
    for family in families:
        for link in filter(Path.is_symlink, Path("agents", family).glob("*.py")):
            if link.readlink().is_relative_to("../.." / PACKAGE_LINK):
                link.unlink()
        for folder in (DATA / family, Layout(family).results, Layout(family).section):
            for receipt in folder.rglob("receipt.json"):
                if b'\n "params": {' in receipt.read_bytes():
                    receipt.unlink()


def _retire(path: Path, advice: str) -> Iterator[str]:
    if not _is_released(path):
        [place] = set_aside([path])
        yield f"Moved your {path} to {place}, since it cannot run as it is. {advice}"


def _renew(path: Path, text: str) -> Iterator[str]:
    old = _text(path) if path.exists() else None
    if old == text:
        return
    if old is None or _is_released(path):
        write_whole(path, text)
        yield f"{'Added' if old is None else 'Replaced'} {path}"
    elif set(text.splitlines()) - set(old.splitlines()):  # or the user has only added to it
        names = (f"{path} as rlyard writes it now", f"your {path}")
        lines = difflib.unified_diff(text.splitlines(), old.splitlines(), *names, lineterm="")
        yield "\n".join([f"Kept {path}, which is your own. It differs like this:", *lines])


def _is_released(path: Path) -> bool:
    known = json.loads(_RELEASED.read_bytes()).get(path.as_posix(), ())
    return path.is_file() and hashlib.sha256(_text(path).encode()).hexdigest()[:16] in known


def _text(path: Path) -> str:
    """Git may have changed the line endings."""
    return path.read_text("utf-8-sig", errors="replace")
