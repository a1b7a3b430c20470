"""Reads a library of unit classes from YAML."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from rlyard.contract import InputError
from rlyard.families.hls.problem.library import MOST_CLASSES, Library, UnitClass, normal
from rlyard.files.faults import first_fault
from rlyard.files.text import read_text

LONGEST = 100_000  # characters; the parser needs seconds for many more
_EXAMPLE = "as in `mul: {labels: [mul, div], delay: 2}`"


def read_library(path: Path) -> Library:
    too_long = InputError(f"{path}: is larger than a library's limit of {LONGEST // 1000} kB")
    if path.is_file() and path.stat().st_size > 4 * LONGEST:  # bytes, in any encoding
        raise too_long
    if len(text := read_text(path)) > LONGEST:
        raise too_long
    try:
        # Everything stays text, so that labels such as `null` and `007` keep their spelling.
        blocks = YAML(typ="base", pure=True).load(text.replace("\xa0", " "))
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f", line {mark.line + 1}" if mark else ""
        hint = "; a label such as * needs quotes" * bool(re.search("alias|anchor", str(error)))
        cause = str(getattr(error, "problem", error))[:200]
        raise InputError(f"{path}{place}: {cause}{hint}") from None
    except RecursionError:
        raise InputError(f"{path}: is nested too deeply to be a library") from None
    return as_library(blocks, str(path))


def as_library(blocks: Any, source: str) -> Library:
    if not isinstance(blocks, Mapping) or not blocks:
        raise InputError(f"{source}: expected a block for each class of unit, {_EXAMPLE}")
    if len(blocks) > MOST_CLASSES:
        raise InputError(f"{source}: has {len(blocks)} classes; the limit is {MOST_CLASSES}")
    classes = {str(name): _unit_class(block, f"{source}: {name}") for name, block in blocks.items()}
    owners: dict[str, str] = {}
    for name, unit in classes.items():
        if not re.fullmatch(r"[^\s,=]([^,=\n]*[^\s,=])?", name):
            raise InputError(f"{source}: {name!r}: a class's name cannot be empty, or hold , or =")
        labels = [name] if unit.labels is None else unit.labels
        claims = [f"the name {normal(name)}", *(f"the label {normal(label)}" for label in labels)]
        for claim in claims + ["`others: true`"] * unit.others:
            if owners.setdefault(claim, name) != name:
                raise InputError(f"{source}: both {owners[claim]} and {name} have {claim}")
    return Library(classes)


def _unit_class(block: Any, place: str) -> UnitClass:
    block = {} if block in ("", None) else block
    if not isinstance(block, Mapping):
        raise InputError(f"{place}: should be a block, {_EXAMPLE}")
    block = _merged(block)
    for key, value in block.items():
        # Aliases can nest a short file's lists into billions of items, too many to quote.
        parts = (
            value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        )
        if any(isinstance(part, list | dict) for part in parts):
            raise InputError(f"{place}.{key}: should not be nested; write it {_EXAMPLE}")
    try:
        return UnitClass.model_validate(block)
    except ValidationError as error:
        keys, cause = first_fault(UnitClass, error)
        raise InputError(f"{place}.{keys[0]}: {cause}") from None


def _merged(block: Mapping[str, Any]) -> dict[str, Any]:
    """The loader that keeps everything as text leaves YAML's `<<: *anchor` to us."""
    own = dict(block)
    if isinstance(own.get("<<"), Mapping) and own["<<"] is not block:
        return _merged(own.pop("<<")) | own
    return own
