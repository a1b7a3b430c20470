"""Writes users' names and numbers so that they stay text in LaTeX and Markdown."""

import math
import re
from collections.abc import Sequence

_LATEX = {character: "\\" + character for character in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # after \\ or a rule, a bracket or a star would be read as an option
    "*": "{*}",
}


def latex(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in _one_line(text))


def markdown(text: str) -> str:
    """An underscore inside a word, as in local_search, is plain already."""
    special = r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])"
    return re.sub(special, r"\\\g<0>", _one_line(text))


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    """The cells are Markdown already. The first row is the header."""
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([lines[0], "|" + "---|" * len(rows[0]), *lines[1:]])


def number(value: float) -> str:
    """Three significant digits, and never an exponent for a value of everyday size."""
    if math.isnan(value):
        return "\N{EN DASH}"
    return f"{value:,.0f}" if 999.5 <= abs(value) < 1e15 else f"{round(value, 12) + 0.0:.3g}"


def probability(value: float) -> str:
    """Three significant digits, however small it is: unlike a score's, they are not noise."""
    return number(value) if math.isnan(value) else f"{value:.3g}"


def _one_line(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f]+", " ", text)
