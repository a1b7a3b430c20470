"""The benchmarks and scripts are too slow to run here, but what they import has to exist."""

import ast
from pkgutil import resolve_name

import pytest
from studies import CHECKOUT

FILES = sorted([*CHECKOUT.glob("benchmarks/*.py"), *CHECKOUT.glob("scripts/*.py")])


def is_missing(name):
    try:
        resolve_name(name)
    except (ImportError, AttributeError):
        return True
    return False


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.name)
def test_every_name_imported_from_rlyard_exists(file):
    names = [
        f"{node.module}.{alias.name}"
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("rlyard")
        for alias in node.names
    ]
    assert [name for name in names if is_missing(name)] == []
