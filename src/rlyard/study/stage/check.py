"""Checks the whole of params.yaml before any work starts."""

import hashlib
from pathlib import Path
from statistics import mode

from rlyard.contract import InputError, suggestion
from rlyard.study.stage.layout import RESULTS, WORK
from rlyard.study.stage.params import (
    Block,
    FamilyParams,
    family_params,
    param_error,
)
from rlyard.study.stage.receipts import digest, files_in

_LAST_CHECKED = WORK / "checked"


def check_params(params: Block) -> None:
    """Raises an InputError that names the first bad key."""
    with_stages = [path.parent.name for path in sorted(Path("workflow").glob("*/dvc.yaml"))]
    for name in dict.fromkeys([*params, *with_stages]):
        family = family_params(params, name)
        if name not in with_stages:
            raise param_error(name, f"has no stages: workflow/{name}/dvc.yaml is missing")
        _check_paths(family)
        stages, search = Path("workflow", name, "dvc.yaml"), family.outline.search
        if search and search.agents and "workflow/stage cell " not in stages.read_text("utf-8"):
            raise param_error(f"{name}.search", f"needs the stages `cell` and `rank` in {stages}")

    # Typing the settings imports every agent, which takes seconds, so it is done once per edit.
    if not already_checked(params):
        for name in params:
            _check_settings(family_params(params, name))
        WORK.mkdir(exist_ok=True)
        _LAST_CHECKED.write_text(_fingerprint(params))


def already_checked(params: Block) -> bool:
    return _LAST_CHECKED.exists() and _LAST_CHECKED.read_text() == _fingerprint(params)


def _fingerprint(params: Block) -> str:
    return hashlib.sha256(repr(params).encode()).hexdigest()


def _check_paths(params: FamilyParams) -> None:
    family, outline = params.family.name, params.outline
    for split in ("train", "test"):
        for name, folder in outline.folders(split).items():
            key = f"{family}.{split}_folders.{name}"
            if not Path(folder).is_dir():
                hint = " (~ is not expanded)" if folder.startswith("~") else ""
                raise param_error(key, f"{folder} is not a folder{hint}")
            if not files_in(Path(folder)):
                raise param_error(key, f"{folder} holds no file; subfolders are not searched")

    if outline.train_folders and outline.test_folders:
        trained_on = {
            digest(path): path
            for folder in outline.train_folders.values()
            for path in _instance_files(Path(folder))
        }
        for name, folder in outline.test_folders.items():
            for path in _instance_files(Path(folder)):
                if twin := trained_on.get(digest(path)):
                    cause = f"{path} is under train_folders too, as {twin}, so it cannot test"
                    raise param_error(f"{family}.test_folders.{name}", cause)

    for name, block in outline.agents.items():
        start = block.get("init_from")
        if isinstance(start, str) and Path(start).resolve().is_relative_to(RESULTS.resolve()):
            cause = f"a run may replace {start}; copy it out of {RESULTS}/ and name the copy"
            raise param_error(f"{family}.agents.{name}.init_from", cause)


def _instance_files(folder: Path) -> list[Path]:
    """Those of the commonest kind: two folders may well share a licence or a list of optima."""
    files = files_in(folder)
    suffix = mode(path.suffix for path in files)
    return [path for path in files if path.suffix == suffix]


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
    if search := params.outline.search:
        for name in search.agents:
            if name not in params.outline.agents:
                hint = suggestion(name, params.outline.agents)
                raise param_error(f"{family.name}.search.agents", f"no agent is {name}; {hint}")
            for row, column in search.cells():
                params.cell(name, row, column)
