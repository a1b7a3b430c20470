"""Finds the instructions in a node's label."""

import html
import re
from typing import NamedTuple

_VALUE = r"""%(?:"[^"]*"|[-\w.$]+)"""
_RESULT = rf"(?:{_VALUE}(?::\w+)?|\$?[\w.\[\]]+)"
_ASSIGNMENT = re.compile(rf"(?:\w+:\s+)?({_RESULT}(?:,\s*{_RESULT})*)\s*(?::?=(?!=)|<-)\s*(.+)")
_STATEMENT = re.compile(r"(?:(?:must|no)?tail )?(?:store|br|ret|switch|call|fence|unreachable)\b")
_NUMBERING = r"\(\d+\)|\[\d+\]|#?\d+[:.)]?\s|SU\(\d+\):?|(?:0x|\d)[\da-fA-F]*:"
_LEAD_IN = re.compile(rf"(?:(?:{_NUMBERING}|@!?%?\w+\s|renamable )\s*)+")  # @p is a predicate
_FLAGS = re.compile(r"(?:(?:(?:must|no)?tail|nsw|nuw|exact|nnan|ninf|nsz|nofpexcept|contract) )*")
_OPERAND = r"[\w%.\[\]]+(?:\(D\))?"  # GCC marks an argument with (D)
_INFIX = re.compile(rf"{_OPERAND}\s*([-+*/&|^]|<<|>>|(?<= )%(?= ))\s*{_OPERAND};?")
_FORMULA = re.compile(r"\w+ [-+*/] ")
_WORD = re.compile(r'"?([^\W\d][\w.]*(?:::\w+)*)')
_LONGEST_LINE = 2000  # letters that are searched for an operation


class Guess(NamedTuple):
    word: str
    is_sure: bool  # that it is the operation, even if nobody knows it


def plain_text(label: str) -> str:
    """On one line, as a library would list it."""
    if re.search("</|/>", label):
        label = html.unescape(re.sub("<[^<>]*>", " ", label))
    return re.sub(r"\\[nlr]", " ", label).strip()


def lines_of(label: str, shape: str) -> list[str]:
    """A record's fields and a table's cells count as lines."""
    if re.search("</|/>", label):
        broken = re.sub(r"(?i)<br\b[^<>]*>|</td>", "\n", label)
        label = html.unescape(re.sub("<[^<>]*>", " ", broken))
    elif "record" in shape.lower() or label.startswith("{"):
        label = re.sub(r"(\\.)|<[^<>]*>|[{}|]", lambda found: found[1] or "\n", label)
    label = label.replace("\\l...", "")  # LLVM continues a long line so
    label = re.sub(r"\\(.)", lambda found: "\n" if found[1] in "nlr" else found[1], label)
    return [line.strip()[:_LONGEST_LINE] for line in label.split("\n") if line.strip()]


def is_instruction(line: str) -> bool:
    """Of LLVM or MLIR."""
    return bool(_ASSIGNMENT.match(line) if line.startswith("%") else _STATEMENT.match(line))


def values_of(line: str) -> tuple[list[str], list[str]]:
    """Those that an instruction defines, and those that it uses."""
    found = _ASSIGNMENT.match(line)
    results, rest = found.groups() if found else ("", line)
    return re.findall(_VALUE, results), re.findall(_VALUE, rest)


def guesses(line: str) -> list[Guess]:
    """The words of a line that could be its operation, the likeliest first."""
    if lead_in := _LEAD_IN.match(line):
        line = line[lead_in.end() :]
    is_compiled = False
    if assignment := _ASSIGNMENT.match(line):
        is_compiled, line = assignment[1].startswith("%"), assignment[2]
    if (infix := _INFIX.fullmatch(line)) and (assignment or infix[1] == "*" or " " in line):
        return [Guess(infix[1], True)]
    if assignment and _FORMULA.match(line):  # its first word is an operand
        return []
    line = _FLAGS.sub("", line, count=1)
    if not (word := _WORD.match(line)):
        return [Guess(line.split()[0], False)] if line.strip() else []
    if word[1] == "call" and (intrinsic := re.search(r"@(llvm\.[\w.]+)", line)):
        return [Guess(intrinsic[1], True)]
    has_dialect = bool(re.fullmatch(r"[a-z_]{2,}(\.[a-zA-Z_]{2,})+", word[1]))
    named = re.match(r"[:,]\s*(\S+)", line[word.end() :])  # as in "n3: mul"
    return [
        Guess(word[1], is_compiled or has_dialect),
        *([Guess(named[1], False)] if named else []),
    ]
