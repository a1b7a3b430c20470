"""Checks the whole of params.yaml before any work starts."""

import hashlib
from pathlib import Path

from rlyard.contract import InputError
from rlyard.study.stage.layout import WORK
from rlyard.study.stage.params import (
    Block,
    FamilyParams,
    family_params,
    param_error,
)

_LAST_CHECKED = WORK / "checked"


def check_params(params: Block) -> None:
    """Raises an InputError that names the first bad key."""
    with_stages = [path.parent.name for path in sorted(Path("workflow").glob("*/dvc.yaml"))]
    for name in dict.fromkeys([*params, *with_stages]):
        family = family_params(params, name)
        if name not in with_stages:
            raise param_error(name, f"has no stages: workflow/{name}/dvc.yaml is missing")
        _check_paths(family)

    # Typing the settings imports every agent, which takes seconds, so it is done once per edit.
    digest = hashlib.sha256(repr(params).encode()).hexdigest()
    if not _LAST_CHECKED.exists() or _LAST_CHECKED.read_text() != digest:
        for name in params:
            _check_settings(family_params(params, name))
        WORK.mkdir(exist_ok=True)
        _LAST_CHECKED.write_text(digest)


def _check_paths(params: FamilyParams) -> None:
    for split in ("train", "test"):
        for name, folder in params.outline.folders(split).items():
            if not Path(folder).is_dir():
                hint = " (~ is not expanded)" if folder.startswith("~") else ""
                key = f"{params.family.name}.{split}_folders.{name}"
                raise param_error(key, f"{folder} is not a folder{hint}")
    trained_on = {Path(folder).resolve() for folder in params.outline.train_folders.values()}
    for name, folder in params.outline.test_folders.items():
        if Path(folder).resolve() in trained_on:
            key = f"{params.family.name}.test_folders.{name}"
            raise param_error(key, f"{folder} is under train_folders too, so it cannot test")


def _check_settings(params: FamilyParams) -> None:
    from rlyard.learn.weights import load_weights

    family = params.family
    params.evaluation()
    for split in ("train", "test"):
        params.data(split)
        if params.outline.folders(split) and not hasattr(family.module("generate"), "read_folder"):
            raise param_error(f"{family.name}.{split}_folders", "this family reads no folders")
    for name in params.outline.baselines:
        params.method("baselines", name)
    for name in params.outline.agents:
        _, settings = params.method("agents", name)
        if settings.init_from is not None:
            try:
                load_weights(Path(settings.init_from), family.name)
            except InputError as error:
                raise param_error(f"{family.name}.agents.{name}.init_from", str(error)) from None
