"""Imports point one way, and shared code names no family."""

import ast
import re
from importlib.util import resolve_name

import pytest
from studies import CHECKOUT

PACKAGE = CHECKOUT / "src/rlyard"
FAMILIES = [path.parent.name for path in PACKAGE.glob("families/*/__init__.py")]
MAY_IMPORT = {
    "study": {"study", "report", "learn", "files", "contract"},
    "report": {"report", "contract"},
    "learn": {"learn", "files", "contract"},
    "files": {"files", "contract"},
    **{
        f"families/{name}": {f"families.{name}", "scoring", "learn", "files", "contract"}
        for name in FAMILIES
    },
}


def imported_parts(source, package):
    """The parts of rlyard, such as `learn` or `families.tsp`, that a module of `package` names."""
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            names += [f"{module}.{alias.name}" for alias in node.names]
    found = (re.match(r"rlyard\.(families\.\w+|(?!families$)[\w*]+)", name) for name in names)
    return {match[1] for match in found if match}


@pytest.mark.parametrize(
    ("source", "parts"),
    [
        ("import os, rlyard.study.init as init", {"study"}),
        ("from rlyard import contract, report", {"contract", "report"}),
        ("from rlyard.families import bbo", {"families.bbo"}),
        ("from ..bbo.running import seeded", {"families.bbo"}),
        ("def late():\n    from ... import study", {"study"}),
        ("from . import exact", {"families.tsp"}),
        ("import rlyard.families  # from rlyard.study import init", set()),
    ],
)
def test_every_spelling_of_an_import_is_seen(source, parts):
    assert imported_parts(source, "rlyard.families.tsp") == parts


@pytest.mark.parametrize(("folder", "allowed"), MAY_IMPORT.items(), ids=list(MAY_IMPORT))
def test_imports_point_one_way(folder, allowed):
    files = list((PACKAGE / folder).rglob("*.py"))
    assert files
    for file in files:
        package = ".".join(file.parent.relative_to(PACKAGE.parent).parts)
        # A starter is copied into users' studies, so it has only the public names.
        public = {"contract", folder.removeprefix("families/")}
        limit = public if file.parent.name == "starters" else allowed
        assert imported_parts(file.read_bytes(), package) <= limit, file


def test_shared_code_names_no_family():
    shared = [CHECKOUT / name for name in ("Snakefile", "workflow/stage")]
    shared += [
        file
        for part in ("study", "report", "learn", "files")
        for file in (PACKAGE / part).rglob("*")
        if file.suffix in (".py", ".smk", ".jinja")
    ]
    assert "tsp" in FAMILIES
    for file in shared:
        names = "|".join(FAMILIES)  # some are plain words, so only their use as a name counts
        assert not re.search(rf"""(["'/]|families\.)({names})\b""", file.read_text()), file


def test_no_kernel_lets_the_compiler_reorder_arithmetic():
    """With fastmath, the run that compiles a kernel differs from those that load it."""
    asks = re.compile(r"""fastmath["']?\s*[=:]""")
    code = {file: ast.unparse(ast.parse(file.read_bytes())) for file in PACKAGE.rglob("*.py")}
    assert [file.name for file, text in code.items() if asks.search(text)] == []
