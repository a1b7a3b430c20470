"""Reads the examples in the README and the docs."""

import ast
import re
import shlex
from textwrap import dedent

from studies import CHECKOUT

TUTORIAL = CHECKOUT / "docs/tutorial.md"
PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]
_FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.M | re.S)


def blocks(page, *languages):
    """Each one's language and text, led by blank lines so that line numbers are the page's."""
    text = page.read_text("utf-8")
    return [
        (found[1], "\n" * text.count("\n", 0, found.start(2)) + dedent(found[2]))
        for found in _FENCED.finditer(text)
        if found[1] in languages
    ]


def is_sketch(python):
    return any(getattr(node, "value", None) is ... for node in ast.walk(ast.parse(python)))


def needs_study(python):
    return "rlyard.Study(" in python


def lines(block):
    return [line for line in block.replace("\\\n", " ").splitlines() if line.strip()]


def commands(page):
    """The words of each command in the `sh` blocks, less its variables and redirections."""
    found = []
    for _, block in blocks(page, "sh"):
        for line in lines(block):
            lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
            lexer.whitespace_split, words = True, []
            for word in [*lexer, ";"]:
                if word in ("&&", "|", ">", ";"):
                    found += [words] if words else []
                    words = []
                elif words or not re.match(r"[A-Z_]+=", word):
                    words.append(word)
    return found
