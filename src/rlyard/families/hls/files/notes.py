"""Tells the user what a graph or a library holds that took no effect."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from rlyard.families.hls.files.operations import Found
from rlyard.families.hls.files.source import DISGUISES, OPERATION_ATTRIBUTES, Source
from rlyard.families.hls.problem.library import Library, is_pattern, normal
from rlyard.families.hls.problem.spellings import SIMPLE, spellings

_MOST_SHOWN, _LONGEST_SHOWN = 12, 60
_DRAWING = re.compile(
    r".*(color|label|tooltip|url|href|target|port|clip)|(font|arrow|label|image|same|_).*|style"
    r"|shape|width|height|fixedsize|size|margin|pen(width)?|peripheries|pos|pin|group|rank|dir"
    r"|weight|constraint|minlen|len|l(head|tail)|(head_|tail_|x)?lp|rects|class|comment|layer"
    r"|colorscheme|gradientangle|orientation|regular|sides|skew|distortion|nojustify|decorate"
    r"|ordering|id|key|name"
)
_TIMING = re.compile(r"lat(ency)?|delay|cycles|duration|ii|dist(ance)?")
_OPERATION = re.compile(r"operat(ion|or)|op_?(name|type|kind)|op_code|inst(r|ruction)?|mnemonic")
_COSTLY = re.compile(r"mul|div|mpy|[*/]")


class Note(NamedTuple):
    text: str
    is_doubt: bool = False  # that the problem is the one that the user meant


def listing(items: Iterable[str]) -> str:
    listed = list(items)
    more = f" and {len(listed) - _MOST_SHOWN:,} more" * (len(listed) > _MOST_SHOWN)
    return ", ".join(listed[:_MOST_SHOWN]) + more


def notes_on_labels(found: Mapping[Any, Found], library: Library) -> Iterator[Note]:
    """The class for other labels takes anything, even what was meant for another."""
    labels, others = sorted({each.operation for each in found.values()}), library.catch_all
    strays = [label for label in labels if not library.entry_for(label)]
    if others is None or not strays:
        return
    if len(strays) == len(labels) and not any(each.attribute for each in found.values()):
        yield Note(
            f"no operation has a label, so all are in the class {others}; if another attribute"
            " holds the operation, name it with --attribute",
            is_doubt=len(library.classes) > 1,
        )
        return
    special = {label for label, name in library.by_label.items() if name != others}

    def resembles(label: str) -> bool:
        words = re.findall(r"[a-z]+", normal(label))
        is_costly = _COSTLY.search(" ".join([normal(label), *spellings(normal(label))]))
        return bool(special and is_costly) or not special.isdisjoint(words)

    doubtful = {label for label in strays if resembles(label)}
    noted = [s for s in strays if s in doubtful or SIMPLE.isdisjoint(spellings(normal(s)))]
    if noted:
        noted.sort(key=lambda label: label not in doubtful)
        hint = '; a library can list them, or a pattern such as "mul*"' * bool(doubtful)
        shown = listing(repr(label[:_LONGEST_SHOWN]) for label in noted)
        is_blind = bool(special) and strays == labels and not any(map(_is_known, labels))
        text = f"no class lists {shown}, so the class {others} runs them{hint}"
        yield Note(text, bool(doubtful) or is_blind)


def _is_known(label: str) -> bool:
    return bool(spellings(normal(label)))


def notes_on_library(labels: Iterable[str], library: Library) -> Iterator[Note]:
    """A library serves many graphs, so a well-known label that this one lacks needs no note."""
    used = {entry.label for label in set(labels) if (entry := library.entry_for(label))}
    idle = [
        repr(label[:_LONGEST_SHOWN])
        for label, name in library.by_label.items()
        if label not in used
        and (is_pattern(label) or not spellings(label))
        and not (name == library.catch_all and label == normal(name))
    ]
    if idle:
        yield Note(f"no operation matched the library's {listing(idle)}")


def notes_on_attributes(source: Source, used: set[str], loop: bool) -> Iterator[Note]:
    on_nodes = source.node_attributes - used
    on_edges = source.edge_attributes - ({"distance"} if loop else set())
    for kind, names in (("node", on_nodes), ("edge", on_edges)):
        unused = sorted(name for name in names if not _DRAWING.fullmatch(name))
        if not unused:
            continue
        timing = [name for name in unused if _TIMING.fullmatch(name)]
        unused.sort(key=lambda name: name not in timing)
        shown = listing(f"`{name[:_LONGEST_SHOWN]}`" for name in unused)
        text = f"the {kind} attribute" + (f"s {shown} are" if unused[1:] else f" {shown} is")
        text += " not used"
        if any(not name.startswith("dist") for name in timing):
            text += "; delays come from the library"
        if kind == "edge" and "distance" in unused:
            text += "; `distance` needs --loop"
        may_mislead = kind == "node" and any(map(_OPERATION.fullmatch, unused))
        if may_mislead or (kind == "node" and not set(unused).isdisjoint(OPERATION_ATTRIBUTES)):
            text += "; --attribute chooses the one that holds the operation"
        if is_misdrawn := not DISGUISES.isdisjoint(unused):
            text += "; every edge counts, in the direction in which it is written"
        yield Note(text, bool(timing) or may_mislead or is_misdrawn)
