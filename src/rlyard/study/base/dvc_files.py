"""Reads, writes and mends DVC's own files. Lock files are edited as text, because DVC's way parses
and rewrites every entry."""

import hashlib
import json
import os
import re
from collections.abc import Callable
from pathlib import Path

from ruamel.yaml import YAML

from rlyard.study.base.layout import write_whole

CLAIMS = Path(".dvc/tmp/rwlock")  # the files that each live DVC process reads and writes
TIME_STAMP = ".snakemake_timestamp"  # which Snakemake puts in each output folder
_HEAD = "schema: '2.0'\nstages:\n"
_USUAL_END = re.compile(r" (size|nfiles): \d+\n\Z")


def is_under_dvc() -> bool:
    return "DVC_STAGE" in os.environ


def claiming_pids() -> set[int]:
    return {claim["pid"] for claim in json.loads(CLAIMS.read_text())["write"].values()}


def md5(content: Path | str) -> str:
    """The name that DVC gives to a file, or to a file with this text."""
    if isinstance(content, str):
        return hashlib.md5(content.encode(), usedforsecurity=False).hexdigest()
    with content.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()


def cache_folder() -> Path:
    """Asks DVC's settings, which load in a fraction of the time that the rest of DVC takes."""
    from dvc.config import Config

    return Path(Config(".dvc")["cache"].get("dir") or ".dvc/cache")


def recorded_stages(lock: Path) -> dict[str, dict[str, dict[str, str]]]:
    """The hashes of each stage's deps and outs, by the stage's command."""
    stages = (YAML(typ="safe").load(lock) or {}).get("stages", {}) if lock.is_file() else {}
    return {
        str(stage["cmd"]): {
            side: {entry["path"]: entry.get("md5") for entry in stage.get(side, ())}
            for side in ("deps", "outs")
        }
        for stage in stages.values()
    }


def put_entry(path: Path, entry: str) -> None:
    """Entries are kept sorted, because parallel jobs end in any order."""
    head, entries, tail = _split(path.read_text("utf-8") if path.exists() else _HEAD)
    by_name = {text.partition(":\n")[0]: text for text in [*entries, entry]}
    write_whole(path, head + "".join(by_name[name] for name in sorted(by_name)) + tail)


def mend_cut_files(is_valid: Callable[[str], bool]) -> None:
    """DVC rewrites a lock file in place, so a kill can cut it. The whole entries are kept, and
    the run cache restores the stages of the others."""
    for path in lock_files():
        text = path.read_text("utf-8", errors="replace")
        if _USUAL_END.search(text) or (text.endswith("\n") and is_valid(text)):
            continue
        head, entries, _ = _split(text)
        if len(entries) < 2:
            path.unlink()
        else:
            write_whole(path, head + "".join(entries[:-1]))
    # DVC counts a killed process that nobody has reaped as the living owner of its files.
    CLAIMS.unlink(missing_ok=True)


def lock_files() -> list[Path]:
    patterns = ("dvc.lock", "workflow/dvc.lock", "workflow/*/dvc.lock")
    return [path for pattern in patterns for path in Path().glob(pattern)]


def path_hash(path: Path) -> str:
    if path.is_file():
        return md5(path)
    files = (f for f in path.rglob("*") if f.is_file() and f.name != TIME_STAMP)
    entries = sorted((file.relative_to(path).as_posix(), md5(file)) for file in files)
    return md5(json.dumps([{"md5": value, "relpath": name} for name, value in entries])) + ".dir"


def _split(text: str) -> tuple[str, list[str], str]:
    head, key, rest = text.partition("stages:\n")
    body, *tail = re.split(r"^(?=\S)", rest, maxsplit=1, flags=re.M)
    return head + key, re.split(r"^(?=  \S)", body, flags=re.M)[1:], "".join(tail)
