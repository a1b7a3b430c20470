"""pyproject.toml declares what the package imports, and the command line works with its Typer."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from studies import CHECKOUT
from typer.main import get_command
from typer.testing import CliRunner

from rlyard.cli import app

PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
EXTRAS = [group for name, group in PROJECT["optional-dependencies"].items() if name != "dev"]
DECLARED = [Requirement(line) for group in (PROJECT["dependencies"], *EXTRAS) for line in group]


def imported_libraries():
    names = set()
    for file in (CHECKOUT / "src").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                names.add(node.module)
    return {name.partition(".")[0] for name in names} - {"rlyard", *sys.stdlib_module_names}


def commands(command, words=()):
    yield words, command
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, (*words, name))


def test_every_imported_library_is_declared():
    declared = {canonicalize_name(requirement.name) for requirement in DECLARED}
    owners, libraries = packages_distributions(), imported_libraries()
    assert {"torch", "voluptuous"} <= libraries
    for library in libraries:
        assert declared & set(map(canonicalize_name, owners.get(library, [library]))), library


def test_the_pinned_versions_are_among_those_declared():
    lines = (CHECKOUT / "constraints.txt").read_text().splitlines()[1:]
    pins = {canonicalize_name(name): pin for name, pin in (line.split("==") for line in lines)}
    for requirement in DECLARED:
        assert pins[canonicalize_name(requirement.name)] in requirement.specifier, requirement


@pytest.mark.parametrize(("words", "command"), list(commands(get_command(app))))
def test_help_lists_every_option(words, command):
    shown = CliRunner().invoke(app, [*words, "--help"], catch_exceptions=False)
    options = [name for param in command.params for name in param.opts if name.startswith("--")]
    assert shown.exit_code == 0 and all(name in shown.output for name in ["Usage:", *options])
