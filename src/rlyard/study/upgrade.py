"""Brings the files of a study that an earlier release made to today's form."""

import difflib
import hashlib
import json
from collections.abc import Iterator
from pathlib import Path

from rlyard.study.dvc_adapter.locks import holding_the_study
from rlyard.study.housekeeping import prepare_study, set_aside
from rlyard.study.init import COPIED, copied_text
from rlyard.study.stage.check import check_outline
from rlyard.study.stage.fingerprint import write_whole
from rlyard.study.stage.layout import DATA, RESULTS, WORKFLOW, Layout
from rlyard.study.stage.params import read_params
from rlyard.study.stage.released import RECEIPT, packaged_links
from rlyard.study.stage.stage_files import (
    STUDY_STAGES,
    add_assets,
    family_stages,
    is_generated,
    study_stages,
    write_stage_files,
)

_RELEASED = Path(__file__).with_name("released_files.json")  # the hashes that each file has had
_SNAKEFILE, _OLD_RULES = Path("Snakefile"), WORKFLOW / "stages.smk"
_FORWARDING_RULES = "from rlyard.study import RULES\n\n\ninclude: RULES\n"


def upgrade_study() -> Iterator[str]:
    """Replaces the files that are as a release wrote them, and yields what it did. For a file that
    the user has edited, it yields the difference from today's."""
    params = read_params()
    prepare_study()
    with holding_the_study():
        add_assets(list(params))
        specs = check_outline(params)
        todays = {Path(name): copied_text(name) for name in COPIED}
        todays[STUDY_STAGES] = study_stages(specs)
        todays |= {Layout(name).stages: family_stages(specs.family(name)) for name in params}
        if _OLD_RULES.exists():
            todays[_OLD_RULES] = _FORWARDING_RULES
            if not _is_released(_OLD_RULES) and _is_released(_SNAKEFILE):
                del todays[_SNAKEFILE]  # which includes the user's rules
            elif _is_released(_SNAKEFILE):
                del todays[_OLD_RULES]  # removed below, once nothing includes it

        if _is_released(STUDY_STAGES):  # today's report writes these too
            set_aside(filter(Path.exists, (RESULTS / "README.md", RESULTS / "comparisons.csv")))
        for path, text in todays.items():
            old = _text(path) if path.exists() else None
            if old == text or is_generated(path):
                continue
            if old is None or _is_released(path):
                write_whole(path, text)
                yield f"{'Added' if old is None else 'Replaced'} {path}"
            else:
                names = (str(path), f"{path} as rlyard writes it now")
                lines = difflib.unified_diff(
                    old.splitlines(), text.splitlines(), *names, lineterm=""
                )
                yield "\n".join([f"Kept {path}, which is your own:", *lines])

        is_forwarding = _OLD_RULES.exists() and _text(_OLD_RULES) == _FORWARDING_RULES
        is_ours = is_forwarding or _is_released(_OLD_RULES)
        if is_ours and _text(_SNAKEFILE) == copied_text("Snakefile"):
            _OLD_RULES.unlink()
            yield f"Removed {_OLD_RULES}, whose rules are now in the package"
        for family in (name for name in params if is_generated(Layout(name).stages)):
            _remove_links_and_receipts(family)
        write_stage_files(specs)


def _remove_links_and_receipts(family: str) -> None:
    for link in packaged_links(family):
        link.unlink()
    for folder in (DATA / family, Layout(family).results, Layout(family).section):
        for receipt in folder.rglob(RECEIPT):
            if b'\n "params": {' in receipt.read_bytes():
                receipt.unlink()


def _is_released(path: Path) -> bool:
    known = json.loads(_RELEASED.read_bytes()).get(path.as_posix(), ())
    return path.is_file() and hashlib.sha256(_text(path).encode()).hexdigest()[:16] in known


def _text(path: Path) -> str:
    """Git may have changed the line endings."""
    return path.read_text("utf-8-sig", errors="replace")
