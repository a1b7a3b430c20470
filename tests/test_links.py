"""Every relative link, anchor and picture in the README, changelog and docs leads somewhere."""

import re
from collections import Counter
from functools import cache
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt
from studies import CHECKOUT

PAGES = [*sorted(CHECKOUT.glob("*.md")), *sorted(CHECKOUT.glob("docs/**/*.md"))]
PARSER = MarkdownIt().enable("table")


@cache
def parsed(page):
    return PARSER.parse(page.read_text("utf-8"))


def anchors(page):
    """As GitHub makes them: a repeated heading gets -1, -2 and so on."""
    tokens, seen = parsed(page), Counter()
    for place, token in enumerate(tokens):
        if token.type == "heading_open":
            title = "".join(child.content for child in tokens[place + 1].children)
            slug = re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")
            yield f"{slug}-{seen[slug]}" if seen[slug] else slug
            seen[slug] += 1


def targets(page):
    for block in parsed(page):
        for token in [block, *(block.children or [])]:
            if token.type in ("link_open", "image"):
                yield token.attrs.get("href") or token.attrs.get("src", "")
            elif token.type.startswith("html"):
                yield from re.findall(r'\b(?:href|src)="([^"]*)"', token.content)


def broken_links(page):
    for target in dict.fromkeys(targets(page)):
        link = urlsplit(target)
        if not (link.scheme or link.netloc):
            file = page.parent / unquote(link.path) if link.path else page
            needs_anchor = link.fragment and file.suffix == ".md"
            if not file.exists() or (needs_anchor and unquote(link.fragment) not in anchors(file)):
                yield target


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_resolves(page):
    assert list(broken_links(page)) == []


def test_broken_links_are_found(tmp_path):
    (tmp_path / "other.md").write_text("# Your `own`: files\n# Twice\n# Twice\n```\n# Code\n```\n")
    (page := tmp_path / "page.md").write_text(
        "# Top\n[a](#top) [b](other.md#your-own-files) [c](other.md#twice-1) `[d](code.md)`\n"
        '[e](#gone) [f](other.md#code) ![g](gone.png) <img src="lost.png">\n\n'
        "| Table |\n|---|\n| [h](gone.md) |\n"
    )
    assert list(broken_links(page)) == ["#gone", "other.md#code", "gone.png", "lost.png", "gone.md"]
