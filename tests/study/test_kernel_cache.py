"""No compiled kernel outlives the code that made it."""

import importlib
import os
import subprocess
import sys

import pytest

from rlyard.study.commands.visit import visiting

KERNEL = "import numba\n{}\n\n@numba.njit(cache=True)\ndef kernel():\n    return {}\n"


@pytest.fixture
def package(tmp_path, monkeypatch):
    folder = tmp_path / "own_kernels"
    folder.mkdir()
    (folder / "__init__.py").touch()
    (folder / "deep.py").write_text("VALUE = 1\n")
    (folder / "middle.py").write_text("from .deep import VALUE\n")
    (folder / "top.py").write_text(KERNEL.format("from .middle import VALUE", "VALUE"))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("numba.config.CACHE_DIR", "")
    return folder


def called(package):
    """The kernel's value, and whether it came from the cache."""
    with visiting(package.parent):
        kernel = importlib.import_module("own_kernels.top").kernel
        return kernel(), bool(kernel.stats.cache_hits)


@pytest.mark.parametrize(
    ("statement", "value"),
    [
        ("from . import (  # one (or more)\n    middle as m,\n)", "m.VALUE"),
        ("if True: import os, \\\n own_kernels.middle", "own_kernels.middle.VALUE"),
        ("from own_kernels.middle import *", "VALUE"),
        ("import importlib\nm = importlib.import_module('own_kernels.middle')", "m.VALUE"),
    ],
)
def test_an_edit_two_imports_away_compiles_again_and_no_other_does(package, statement, value):
    (package / "top.py").write_text(KERNEL.format(statement, value))
    assert called(package) == (1, False)
    (package / "unused.py").write_text("VALUE = 3\n")
    assert called(package) == (1, True)
    (package / "deep.py").write_text("VALUE = 2\n")
    assert called(package) == (2, False)


def test_code_that_was_edited_after_its_import_is_not_kept_as_the_new_code(package):
    with visiting(package.parent):
        importlib.import_module("own_kernels.middle")
        importlib.import_module("own_kernels.top")  # its first import takes some milliseconds
        (package / "deep.py").write_text("VALUE = 2\n")
        assert importlib.reload(sys.modules["own_kernels.top"]).kernel() == 1
    assert called(package) == (2, False)


def test_a_damaged_or_foreign_cache_compiles_again(package):
    called(package)
    (file,) = package.glob("__pycache__/*.nbc")
    good = file.read_bytes()
    file.with_suffix(".nbi").write_bytes(b"cmoved_module\nName\n.")
    for content in (b"", good[:-900] + bytes(100) + good[-800:]):
        file.write_bytes(content)
        assert called(package) == (1, False)
    assert called(package) == (1, True)


def test_a_library_keeps_numbas_cache_and_its_upgrade_reaches_its_users(package, monkeypatch):
    site = package.parent / "site-packages"
    site.mkdir()
    monkeypatch.syspath_prepend(site)
    (package / "top.py").write_text(KERNEL.format("from a_library import kernel as k", "k()"))
    for version in (1, 20):
        (site / "a_library.py").write_text(KERNEL.format("", version))
        assert called(package) == (version, False)
        del sys.modules["a_library"]
    assert list(site.glob("__pycache__/*.nbi"))


@pytest.mark.slow
@pytest.mark.parametrize("order", ["numba, rlyard", "rlyard, numba"])
def test_processes_share_a_kernel_whichever_was_imported_first(package, order):
    called(package)
    program = f"import {order}; from own_kernels.top import kernel as k; k()"
    program += "; assert k.stats.cache_hits"
    environment = os.environ | {"NUMBA_CACHE_DIR": ""}
    subprocess.run([sys.executable, "-c", program], cwd=package.parent, env=environment, check=True)
