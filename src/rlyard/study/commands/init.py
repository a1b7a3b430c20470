"""Makes a new study from the checkout's own files."""

import json
import os
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import chdir
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from rlyard.contract import InputError, suggestion
from rlyard.files.output import drafting, write_file
from rlyard.study.base.layout import PARAMS, WORKFLOW, template_folder
from rlyard.study.params.blocks import family_params, read_params
from rlyard.study.params.specs import Specs
from rlyard.study.params.stage_files import (
    STUDY_STAGES,
    add_assets,
    study_stages,
    write_stage_files,
)
from rlyard.study.schedule.housekeeping import prepare_study

PRESETS = ("smoke", "demo", "default", "replication", "long", "paper")
_WHOLE = (
    "demo",
    "replication",
)  # each is a whole params.yaml, with only some families
COPIED = (
    *("Snakefile", "workflow/stage", ".gitignore", ".dvcignore", ".dvc/config", ".dvc/.gitignore"),
    *(f"profiles/{name}/config.yaml" for name in ("default", "slurm")),
    *(f"{folder}/README.md" for folder in ("data", "agents", "baselines", "families")),
)
_NO_FAMILY = """\
# The study's settings, one block for each family of problems. It has none yet.
#
#   rlyard new family NAME    writes a small family of your own, and adds its block here
#   snakemake                 then runs the study
#
# To use a packaged family, copy its block from a study that `rlyard init --family NAME` makes.
"""
_OWN_FILES = """\
folder: .                  # of your instances; nothing is generated (docs/pipeline.md)
validation_share: 0.2      # about this share of them choose among agents and settings
test_share: 0.3            # about this share give the verdicts; the rest are trained on
seed: 0                    # of the split; keep it once you have seen test scores

"""


def init_study(
    study: Path,
    preset: str = "default",
    families: Sequence[str] = (),
    empty: bool = False,
    data: Path | None = None,
) -> None:
    """Fills a new or empty folder. With no `families` it takes them all, unless it is `empty`.

    `data` is a folder of the one family's instances, which then replace the generated ones.
    """
    if empty and (families or data or preset != "default"):
        raise InputError("--empty takes no packaged family, so no --family, --preset or --data")
    params = {} if empty else preset_params(preset)
    for family in families:
        if family not in params and preset in _WHOLE:
            cure = "leave out --family, or choose another preset"
            raise InputError(
                f"--family {family}: the {preset} has only {', '.join(params)}; {cure}"
            )
        if family not in params:
            raise InputError(f"--family {family}: no such family; {suggestion(family, params)}")
    if study.exists() and (not study.is_dir() or any(p.name != ".git" for p in study.iterdir())):
        raise InputError(f"{study}: exists already; name a new or empty folder")

    for family in [name for name in params if families and name not in families]:
        del params[family]
    if data:
        _use_folder(params, data, study)
    study.mkdir(parents=True, exist_ok=True)
    with chdir(study):
        for name in COPIED:
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            write_file(Path(name), copied_text(name))
        if shutil.which("git"):
            subprocess.run(["git", "init", "--quiet"], check=True)
        prepare_study()
        if empty:
            write_file(PARAMS, _NO_FAMILY)
            write_file(STUDY_STAGES, study_stages())
        else:
            with drafting(PARAMS) as draft:
                editing_yaml().dump(params, draft)
            add_assets(list(params))
            for family in params:  # or `cp mine.py agents/FAMILY` would make a file of that name
                Path("agents", family).mkdir()
            specs = Specs(read_params())
            write_stage_files(specs)
            specs.sources.keep_parsed()


def _use_folder(params: Any, folder: Path, study: Path) -> None:
    """Gives the one family the folder as its data, once it is known that it can be split."""
    from rlyard.study.work.splitting import split_files

    if len(params) > 1:
        raise InputError("--data needs one --family, to say what its files are")
    [(name, block)] = params.items()
    if not folder.is_dir():
        raise InputError(f"--data {folder}: is not a folder")
    if study.resolve().is_relative_to(folder.resolve()):
        raise InputError(f"--data {folder}: would hold the study; put the study elsewhere")
    data = {"folder": str(folder)}
    family = family_params({name: json.loads(json.dumps(block)) | {"data": data}}, name)
    if not hasattr(family.family.module("generate"), "read_folder"):
        raise InputError(f"--data {folder}: the family {name} reads no folders")
    try:
        split_files(family, folder)
    except InputError as error:
        raise InputError(str(error).replace(f"{PARAMS}: {name}.data.folder:", "--data")) from None

    block["data"] = editing_yaml().load(_OWN_FILES)
    block["data"]["folder"] = os.path.relpath(folder.resolve(), study.resolve())
    block.pop("claims", None)  # these, and the entries below, are about generated tasks
    for key in [key for key in block.get("questions", ()) if "/" in key]:
        del block["questions"][key]


def preset_params(preset: str) -> Any:
    """Returns a preset's params.yaml, with its comments."""
    if preset not in PRESETS:
        raise InputError(f"--preset {preset}: no such preset; {suggestion(preset, PRESETS)}")
    if preset in _WHOLE:
        return editing_yaml().load(template_folder() / WORKFLOW / f"{preset}.yaml")
    params = editing_yaml().load(template_folder() / PARAMS)
    for family in params if preset != "default" else ():
        presets = YAML(typ="safe").load(template_folder() / WORKFLOW / family / "presets.yaml")
        _override(params[family], presets[preset])
    return params


def editing_yaml() -> YAML:
    """Makes a reader and writer of YAML that keeps comments, quotes and long lines."""
    yaml = YAML()
    yaml.width = 200
    yaml.preserve_quotes = True
    return yaml


def copied_text(name: str) -> str:
    text = (template_folder() / name).read_text("utf-8")
    if name == ".gitignore":
        text += "\n# A link to the installed package, which the stages depend on.\n/src/rlyard\n"
    return text


def _override(block: Any, changes: dict[str, Any]) -> None:
    """Edits in place, which keeps each setting's comment."""
    for key, value in changes.items():
        if isinstance(value, dict) and isinstance(block.get(key), dict):
            _override(block[key], value)
        elif isinstance(value, list) and isinstance(block.get(key), list):
            block[key][:] = value
        else:
            # A copy that shares no part with another, or YAML would write an alias.
            block[key] = json.loads(json.dumps(value))
