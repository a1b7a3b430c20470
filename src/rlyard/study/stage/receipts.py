"""Keeps a result from being recorded under values that did not make it.

DVC reads a stage's params and hashes its inputs after the command ends, so an edit during the run
would be credited with the old result. A stage therefore fails if anything that it used has changed
by its end. An edit can still land between that check and DVC's own, so the stage also leaves a
receipt of what it used, which later stages and the scheduler compare with params.yaml.
"""

import hashlib
import json
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from rlyard.contract import InputError
from rlyard.study.stage.layout import AGENTS, PARAMS
from rlyard.study.stage.params import Block, read_params

RECEIPT = "receipt.json"


def is_whole(receipt: Path) -> bool:
    """A kill can leave a stage, or DVC's copying, in the middle of the file."""
    return receipt.is_file() and receipt.read_bytes().endswith(b"\n}\n")


def outdated_key(receipt: Path, params: Block) -> str | None:
    """A param that is no longer what the receipt says, if there is one."""
    used = json.loads(receipt.read_text())["params"]
    return next((key for key, value in used.items() if _value(params, key) != value), None)


def outdated_file(receipt: Path) -> str | None:
    used = json.loads(receipt.read_text())["files"]
    return next((name for name, known in used.items() if digest(Path(name)) != known), None)


@contextmanager
def guarded(
    params: Block,
    out: Path | None,
    *,
    keys: Iterable[str],
    upstream: Iterable[Path] = (),
    files: Iterable[Path] = (),
    folders: Iterable[Path] = (),
) -> Iterator[str]:
    """Wraps a stage's work, and then leaves its receipt in `out`.

    The stage uses the params `keys`, the outputs of the stages in `upstream`, and the users'
    `folders`. The receipt also vouches for `files`. Yields a hash of all these.
    """
    upstream, files = list(upstream), list(files)
    for folder in upstream:
        _require_current(folder, params)
    inputs = [*files, *(path for folder in [*upstream, *folders] for path in files_in(folder))]
    before = {path: digest(path) for path in inputs}
    if out:
        out.mkdir(parents=True, exist_ok=True)

    used = {key: _value(params, key) for key in keys}
    yield hashlib.sha256(repr((used, list(before.values()))).encode()).hexdigest()

    now = read_params()
    changed = [f"{PARAMS}: {key}" for key, value in used.items() if _value(now, key) != value]
    changed += [str(path) for path, known in before.items() if digest(path) != known]
    changed += [name for name, known in imported_source().items() if digest(Path(name)) != known]
    if changed:
        raise InputError(f"{changed[0]} changed while this stage ran; run it again")
    if out:
        receipt = {"params": used, "files": {str(path): before[path] for path in files}}
        (out / RECEIPT).write_text(json.dumps(receipt, indent=1, sort_keys=True) + "\n")


def _require_current(folder: Path, params: Block) -> None:
    if not is_whole(folder / RECEIPT):
        raise InputError(f"{folder} has not been made for these params; run the pipeline again")
    if entry := outdated_key(folder / RECEIPT, params) or outdated_file(folder / RECEIPT):
        raise InputError(
            f"{entry} has changed since {folder} was made; run snakemake again"
            " (or dvc repro, with --force for that stage if it is skipped)"
        )


def _value(params: Block, key: str) -> Any:
    value: Any = params
    for part in key.split("."):
        value = value.get(part) if isinstance(value, dict) else None
    return json.loads(json.dumps(value, default=str))


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.is_file())


def digest(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def imported_source() -> dict[str, str | None]:
    """The hashes that the study's imported files had when the stage began."""
    imported = {getattr(module, "__file__", None) for module in list(sys.modules.values())}
    return {
        str(path): known
        for path, known in source_at_start().items()
        if str(path.absolute()) in imported
    }


def source_is(hashes: Mapping[str, str | None]) -> bool:
    return all(source_at_start().get(Path(name)) == known for name, known in hashes.items())


@cache
def source_at_start() -> dict[Path, str | None]:
    roots = (Path("src/rlyard"), Path("families"), AGENTS)
    return {path: digest(path) for root in roots for path in root.rglob("*.py")}
