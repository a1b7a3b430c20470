"""Makes a new study from the checkout's own files."""

import json
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

import rlyard
from rlyard.contract import InputError, suggestion
from rlyard.study.housekeeping import allow_missing_git, refresh_links
from rlyard.study.stage.layout import AGENTS

PRESETS = ("smoke", "default", "long", "paper")
_SHARED_FILES = (
    "Snakefile",
    "dvc.yaml",
    ".dvcignore",
    ".gitignore",
    ".dvc/config",
    ".dvc/.gitignore",
    "workflow/stage",
    "workflow/stages.smk",
)


def init_study(study: Path, preset: str = "default", families: Sequence[str] = ()) -> None:
    """Fills a new or empty folder. With no `families` it takes them all."""
    template, yaml = _template(), YAML()
    yaml.width = 200
    params = yaml.load(template / "params.yaml")
    if preset not in PRESETS:
        raise InputError(f"--preset {preset}: no such preset; {suggestion(preset, PRESETS)}")
    for family in families:
        if family not in params:
            raise InputError(f"--family {family}: no such family; {suggestion(family, params)}")
    if study.exists() and (not study.is_dir() or any(p.name != ".git" for p in study.iterdir())):
        raise InputError(f"{study}: exists already; name a new or empty folder")

    for name in _SHARED_FILES:
        (study / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(template / name, study / name)
    _copy_folder(template / "profiles", study / "profiles")
    for family in list(params):
        if families and family not in families:
            del params[family]
            continue
        stages = template / "workflow" / family
        _copy_folder(stages, study / "workflow" / family)
        _open_to_own_agents(study, family)
        if preset != "default":
            _override(params[family], YAML(typ="safe").load(stages / "presets.yaml")[preset])
    yaml.dump(params, study / "params.yaml")

    with (study / ".gitignore").open("a") as ignored:
        ignored.write(
            "\n# A link to the installed package, which the stages depend on.\n/src/rlyard\n"
        )
    refresh_links(study)
    if shutil.which("git"):
        subprocess.run(["git", "init", "--quiet"], cwd=study, check=True)
    else:
        allow_missing_git(study)


def _template() -> Path:
    """A wheel carries the study's files. An editable install reads them from the checkout."""
    package = Path(rlyard.__file__).resolve().parent
    return package / "template" if (package / "template").is_dir() else package.parents[1]


def _copy_folder(source: Path, target: Path) -> None:
    skipped = shutil.ignore_patterns("dvc.lock", "presets.yaml", "__pycache__")
    shutil.copytree(source, target, ignore=skipped, copy_function=shutil.copyfile)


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


def _open_to_own_agents(study: Path, family: str) -> None:
    """The stages look for an agent's file in the study's own folder, not in the package."""
    (study / AGENTS / family).mkdir(parents=True)
    stages = study / "workflow" / family / "dvc.yaml"
    packaged, own = f"src/rlyard/families/{family}/agents/$", f"{AGENTS}/{family}/$"
    stages.write_text(stages.read_text().replace(packaged, own))
