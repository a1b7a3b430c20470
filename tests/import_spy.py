"""Finds what a study's stages import, to compare with their deps."""

import ast
import json
from pathlib import Path

from dvc.repo import Repo

# Python runs this at start-up. It lists the files that each stage has imported by its end.
IMPORT_SPY = """
import atexit, json, os, pathlib, sys

def report():
    if "rlyard.study.stage.steps" in sys.modules:
        files = [getattr(module, "__file__", None) or "" for module in list(sys.modules.values())]
        name = " ".join(sys.argv[1:])
        (pathlib.Path(__file__).parent / f"{name}.json").write_text(json.dumps(files))

atexit.register(report)
"""


def run_spied_on(study):
    spy = study.path.parent / "spy"
    spy.mkdir()
    (spy / "sitecustomize.py").write_text(IMPORT_SPY)
    study.run("snakemake", PYTHONPATH=str(spy))


def uncovered_imports(study):
    with Repo(str(study.path)) as repo:
        stages = {stage.cmd: [Path(d.fs_path) for d in stage.deps] for stage in repo.index.stages}
    package, uncovered = study.path.resolve() / "src/rlyard", []
    for command, deps in stages.items():
        arguments = command.removeprefix("sh workflow/stage ")
        files = json.loads((study.path.parent / f"spy/{arguments}.json").read_text())
        uncovered += [(command, file) for file in files if "/snakemake/" in file or "/dvc/" in file]
        for receipt in (dep for dep in list(deps) if dep.name == "receipt.json"):
            deps += [study / name for name in json.loads(receipt.read_text())["files"]]
        imported = [Path(file) for file in files if Path(file).is_relative_to(package)]
        assert imported
        for file in imported:
            covered = any(file.is_relative_to(dep) for dep in deps)
            if not (covered or is_docstring_only(file) or file == package / "__init__.py"):
                uncovered.append((command, file))
    return uncovered


def is_docstring_only(file):
    return all(isinstance(node, ast.Expr) for node in ast.parse(file.read_text()).body)
