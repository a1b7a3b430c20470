"""Writes and mends dvc.lock files, as text: DVC's own way parses and rewrites every entry.

`python -m rlyard.study.lockfiles PID` waits for that DVC process to end, and then mends.
"""

import re
import sys
import time
from contextlib import suppress
from pathlib import Path

from dvc.schema import COMPILED_LOCKFILE_SCHEMA
from dvc.utils.serialize import loads_yaml
from ruamel.yaml.error import YAMLError
from voluptuous import Invalid

from rlyard.contract import InputError
from rlyard.study.stage.exclusion import is_alive, lock_study
from rlyard.study.stage.layout import DVC_CLAIMS, WORK

_HEAD = "schema: '2.0'\nstages:\n"
_USUAL_END = re.compile(r" (size|nfiles): \d+\n\Z")


def put_entry(path: Path, entry: str) -> None:
    """Entries are kept sorted, because parallel jobs end in any order."""
    head, entries, tail = _split(path.read_text("utf-8") if path.exists() else _HEAD)
    by_name = {text.partition(":\n")[0]: text for text in [*entries, entry]}
    _replace(path, head + "".join(by_name[name] for name in sorted(by_name)) + tail)


def mend_cut_files() -> None:
    """DVC rewrites a lock file in place, so a kill can cut it. The whole entries are kept, and
    the run cache restores the stages of the others."""
    for path in [*Path().glob("dvc.lock"), *Path().glob("workflow/*/dvc.lock")]:
        text = path.read_text("utf-8", errors="replace")
        if _USUAL_END.search(text) or _is_valid(text):
            continue
        head, entries, _ = _split(text)
        if len(entries) < 2:
            path.unlink()
        else:
            _replace(path, head + "".join(entries[:-1]))
    # DVC counts a killed process that nobody has reaped as the living owner of its files.
    DVC_CLAIMS.unlink(missing_ok=True)


def _split(text: str) -> tuple[str, list[str], str]:
    head, key, rest = text.partition("stages:\n")
    body, *tail = re.split(r"^(?=\S)", rest, maxsplit=1, flags=re.M)
    return head + key, re.split(r"^(?=  \S)", body, flags=re.M)[1:], "".join(tail)


def _is_valid(text: str) -> bool:
    try:
        COMPILED_LOCKFILE_SCHEMA(loads_yaml(text))
    except (YAMLError, Invalid):
        return False
    return text.endswith("\n")


def _replace(path: Path, text: str) -> None:
    draft = WORK / "draft.lock"
    draft.write_text(text, "utf-8")
    draft.replace(path)


def _mend_after(pid: int) -> None:
    from dvc.lock import Lock, LockError

    while is_alive(pid):
        time.sleep(0.05)
    # If a new run has begun, the files are its own.
    with (
        suppress(InputError, OSError, LockError),
        lock_study(),
        Lock(str(DVC_CLAIMS.with_name("lock"))),
    ):
        mend_cut_files()


if __name__ == "__main__":
    _mend_after(int(sys.argv[1]))
