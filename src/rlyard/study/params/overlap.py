"""Refuses a study that would test on an instance that it trains on."""

import hashlib
import re
from collections.abc import Hashable, Iterator
from contextlib import suppress
from pathlib import Path
from statistics import mode

from rlyard.contract import InputError
from rlyard.study.base.layout import digest, files_in
from rlyard.study.params.blocks import FamilyParams, param_error

_WORD = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|[^\W\d]\w*|[^\s,;]")


def compared_files(params: FamilyParams) -> dict[str, str]:
    """Hashes all that `refuse_overlap` reads, which is far quicker than parsing it."""
    seen, unseen = _folders(params)
    return {str(file): digest(file) for f in [*seen, *unseen.values()] for file in files_in(f)}


def refuse_overlap(params: FamilyParams) -> None:
    seen, unseen = _folders(params)
    if not seen:
        return
    identify = getattr(params.family.module("generate"), "identify_instances", _identify_by_text)
    trained_on = {identity: file for folder in seen for file, identity in identify(folder)}
    for name, folder in unseen.items():
        for file, identity in identify(folder):
            if twin := trained_on.get(identity):
                cause = f"{file} is under train_folders too, as {twin}, so it cannot test"
                raise param_error(f"{params.family.name}.test_folders.{name}", cause)


def _folders(params: FamilyParams) -> tuple[list[Path], dict[str, Path]]:
    """Those to train on and to test on, if there are both. A pulled clone may lack some."""
    seen, unseen = (
        {name: Path(f) for name, f in params.outline.folders(split).items() if Path(f).is_dir()}
        for split in ("train", "test")
    )
    return (list(seen.values()), unseen) if seen and unseen else ([], {})


def _identify_by_text(folder: Path) -> Iterator[tuple[Path, Hashable]]:
    """Of the commonest kind of file: two folders may well share a licence or a list of optima."""
    kinds = {
        file: Path(file.name.lower().removesuffix(".gz")).suffix
        for file in files_in(folder)
        if not file.name.startswith(".")
    }
    commonest = mode(kinds.values()) if kinds else None
    return ((file, _normalised_hash(file)) for file, kind in kinds.items() if kind == commonest)


def _normalised_hash(file: Path) -> str:
    """Packing, encoding, spacing, blank lines and the spelling of numbers do not count."""
    from rlyard.files.text import read_bytes, read_text

    try:
        lines = [[*map(_value, _WORD.findall(line))] for line in read_text(file).splitlines()]
        return hashlib.sha256(repr([line for line in lines if line]).encode()).hexdigest()
    except InputError:  # it is not text
        try:
            return hashlib.sha256(read_bytes(file)).hexdigest()
        except InputError:  # or it is too large to unpack
            return digest(file)


def _value(word: str) -> int | float | str:
    """Whole numbers stay exact, since a float would make two long ones alike."""
    with suppress(ValueError):
        return int(word)
    with suppress(ValueError):
        return int(float(word)) if float(word).is_integer() else float(word)
    return word
