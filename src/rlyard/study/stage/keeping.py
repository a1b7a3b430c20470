"""Keeps users' files from being replaced, and a damaged cache from being trusted, under both tools.

Either tool empties a stage's outputs before it runs. A file there can be replaced only if a run
wrote it: if a lock file or DVC's run cache has its path with its hash. Any other is set aside.
"""

import json
import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

from rlyard.study.base.dvc_files import TIME_STAMP, lock_files, md5
from rlyard.study.base.layout import DATA, RESULTS, SALVAGED, Layout
from rlyard.study.params.blocks import FamilyParams
from rlyard.study.params.rounds import Purchases
from rlyard.study.params.specs import Specs

SET_ASIDE = Path("set-aside")
_MOST_NAMED = 10
_LITTER = (TIME_STAMP, ".DS_Store")
# Lock files are searched as text, since parsing them and the run cache would take seconds.
_OUTS = re.compile(r"^ *outs:\n(?:[ -]+\w+: .*\n)+", re.MULTILINE)
_OUT = re.compile(r"path: (.+)\n(?: +hash: md5\n)? +md5: '?([0-9a-f]{32}(?:\.dir)?)")
_HASH = re.compile(r"[0-9a-f]{32}")


class Cache:
    """DVC's cache, verified. DVC itself trusts any read-only file there."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def holds(self, name: str) -> bool:
        """Tells whether the entry is there and whole. A damaged one is dropped."""
        entry = self._entry(name)
        if entry.is_file() and md5(entry) != name.removesuffix(".dir"):
            entry.unlink()
            print(f"rlyard: {entry} was damaged in DVC's cache, and is dropped", file=sys.stderr)
        return entry.is_file()

    def listing(self, name: str) -> dict[str, str] | None:
        """Gives the hash of each file in a folder's entry, or None if that is lost."""
        if not self.holds(name):
            return None
        return {part["relpath"]: part["md5"] for part in json.loads(self._entry(name).read_bytes())}

    def drop_damaged(self, specs: Specs) -> None:
        """Verifies all that DVC could restore for these specs, which is not all of its history."""
        current = {md5(specs.of(key).text) for key in specs.all_keys()}
        usable = [run for run in self._runs() if not current.isdisjoint(_HASH.findall(run))]
        for name in {name for _, name in self._outputs([*_texts(lock_files()), *usable])}:
            self.holds(name)

    def is_lost(self) -> bool:
        return bool(lock_files()) and not (self._folder / "files").is_dir()

    def strangers(self, files: Iterable[Path]) -> list[Path]:
        """Picks the files that no run is known to have written."""
        left = [(file, md5(file) if file.is_file() else "") for file in files]
        for records in (_texts([*lock_files(), SALVAGED]), self._runs()):
            written = self._outputs(records) if left else set()
            left = [(file, name) for file, name in left if (str(file), name) not in written]
        return [file for file, _ in left]

    def _outputs(self, records: Iterable[str]) -> set[tuple[str, str]]:
        """Gives the path and the hash of each file that these records have among their `outs`."""
        outs = {o for text in records for part in _OUTS.findall(text) for o in _OUT.findall(part)}
        folders = [(path, self.listing(name) or {}) for path, name in outs if name.endswith(".dir")]
        return outs | {
            (f"{path}/{f}", name) for path, files in folders for f, name in files.items()
        }

    def _runs(self) -> Iterator[str]:
        return _texts(self._folder.glob("runs/*/*/*"))

    def _entry(self, name: str) -> Path:
        return self._folder / "files/md5" / name[:2] / name[2:]


def note_as_written(files: Iterable[Path]) -> None:
    """Records the files of a partial report, which DVC never sees, in the form of a lock file."""
    with SALVAGED.open("a", encoding="utf-8") as record:
        record.writelines(f"outs:\n- path: {file}\n  md5: {md5(file)}\n" for file in files)


def _texts(files: Iterable[Path]) -> Iterator[str]:
    return (file.read_text("utf-8", errors="replace") for file in files if file.is_file())


def set_aside(files: Iterable[Path], why: str = "") -> list[Path]:
    """Moves files to the same paths under set-aside/, says why if asked, and returns the places."""
    moved = []
    for file in files:
        names = (f"{file.name}.{number}" if number else file.name for number in count())
        places = (SET_ASIDE / file.with_name(name) for name in names)
        place = next(path for path in places if not (path.exists() or path.is_symlink()))
        place.parent.mkdir(parents=True, exist_ok=True)
        (SET_ASIDE / ".dvcignore").write_text("*\n")  # a dvc.yaml in there is no part of the study
        if file.is_symlink() and file.is_file():  # perhaps into the cache, which can be emptied
            shutil.copyfile(file, place)
            file.unlink()
        else:
            shutil.move(file, place)
        moved.append(place)
        if why and len(moved) <= _MOST_NAMED:
            print(f"rlyard: {file} {why}, so it is now {place}", file=sys.stderr)
    if why and len(moved) > _MOST_NAMED:
        print(f"rlyard: likewise {len(moved) - _MOST_NAMED} more files", file=sys.stderr)
    return moved


def files_at(paths: Iterable[Path]) -> Iterator[Path]:
    """Yields each path that is a file, and every file below the others."""
    for path in paths:
        found = sorted(path.rglob("*")) if path.is_dir() else [path]
        yield from (f for f in found if (f.is_file() or f.is_symlink()) and f.name not in _LITTER)


def written_folders(specs: Specs) -> list[Path]:
    """Gives the folders that hold all that the generated stages write, the specs aside."""
    return [RESULTS, *(DATA / family for family in specs.params)]


def unwanted_files(specs: Specs) -> list[Path]:
    """Finds the files of seeds, methods and folders that params no longer name.

    Stages depend on the whole of the folders that hold them, so a clone would be out of date.
    """
    found = []
    for family in specs.params:
        layout, wanted = (
            Layout(family),
            set(_wanted_folders(specs.family(family), specs.bought(family))),
        )
        shared = [layout.results / "agents", layout.results / "scores"]
        shared += [layout.data(split).parent for split in ("train", "test")]
        found += [file for file in files_at(shared) if wanted.isdisjoint(file.parents)]
    return found


def _wanted_folders(block: FamilyParams, bought: Purchases) -> Iterator[Path]:
    layout, outline, search = Layout(block.family.name), block.outline, block.outline.search
    for split in ("train", "test"):
        yield from block.folders(split).values()
    for name in outline.agents:
        yield from (layout.training(name, seed) for seed in outline.seeds)
        yield from (layout.scores(name, seed) for seed in outline.seeds)
    yield from map(layout.scores, outline.baselines)
    yield from (layout.round(*key) for key in bought.cells)
    for name, seeds in bought.seeds.items():
        yield from (layout.training(name, seed) for seed in seeds)
    if search:
        yield from map(layout.ranking, [*search.agents, *search.baselines])
        for name in search.agents:
            cells = search.grid_of(name).cells()
            yield from (layout.cell(name, cell, seed) for cell in cells for seed in search.seeds)
