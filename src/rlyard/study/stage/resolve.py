"""The first stage: it checks params.yaml, writes the specs and dvc.yaml files, and guards files."""

from pathlib import Path

from rlyard.contract import InputError
from rlyard.study.base.dvc_files import cache_folder, is_under_dvc
from rlyard.study.base.exclusion import call_mending
from rlyard.study.base.installation import warn_of_a_copy
from rlyard.study.base.layout import SPECS, WORK, write_whole
from rlyard.study.params.blocks import Block
from rlyard.study.params.check import check_params
from rlyard.study.params.specs import Specs, spec_file
from rlyard.study.params.stage_files import add_assets, write_stage_files
from rlyard.study.stage.keeping import Cache, files_at, unwanted_files, written_folders

_LOOKED = WORK / "looked"  # when the outputs were last searched for users' files


def resolve(params: Block) -> None:
    warn_of_a_copy()
    add_assets(list(params))
    specs = check_params(params)
    if (changed := write_stage_files(specs)) and is_under_dvc():
        raise InputError(f"{changed[0]} has new stages, which DVC has not loaded; run it again")
    write_specs(specs)
    # DVC is about to empty outputs and restore others. Loading it to learn which takes seconds,
    # so that is done only if some file is in doubt.
    _LOOKED.touch()
    cache = Cache(cache_folder())
    cache.drop_damaged(specs)
    in_doubt = cache.is_lost() or cache.strangers(files_at(written_folders(specs)))
    if (in_doubt or unwanted_files(specs)) and not call_mending("files"):
        raise InputError("the files in the study's outputs could not be set aside")


def guard_recent_files(specs: Specs, own: list[Path], title: str) -> None:
    """Sets aside what a user saved among other stages' outputs while the stage `title` ran."""
    since = _LOOKED.stat().st_mtime_ns if _LOOKED.exists() else 0
    _LOOKED.touch()
    recent = (f for f in files_at(written_folders(specs)) if f.lstat().st_ctime_ns > since)
    others = [file for file in recent if not any(map(file.is_relative_to, own))]
    if others and Cache(cache_folder()).strangers(others):
        call_mending("files", title)


def write_specs(specs: Specs) -> None:
    texts = {spec_file(key): specs.of(key).text for key in specs.all_keys()}
    for path, text in texts.items():
        write_whole(path, text)
    for path in set(SPECS.rglob("*.json")) - set(texts):
        if b'"machinery"' in path.read_bytes():
            path.unlink()
