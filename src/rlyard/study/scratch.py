"""Folders for the work that rlyard.Study does, which must leave the study's own alone."""

import tempfile
from pathlib import Path

from rlyard.study.dvc_adapter.files import md5, path_hash
from rlyard.study.records import Records
from rlyard.study.stage.jobs import StageJob
from rlyard.study.stage.layout import GENERATED
from rlyard.study.stage.specs import Specs
from rlyard.study.visit import computing_as_a_stage


class Scratch:
    def __init__(self) -> None:
        self._root = tempfile.TemporaryDirectory(prefix="rlyard-")

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._root.name))

    def data(self, specs: Specs, family: str, split: str) -> dict[str, Path]:
        """The recorded instances where they are current, and otherwise new ones."""
        block, records, folders = specs.family(family), Records(specs, family), {}
        given = {name: Path(folder) for name, folder in block.outline.folders(split).items()}
        for name, recorded in block.folders(split).items():
            step, *names = ("generate", split) if name == GENERATED else ("read", split, name)
            if records.is_current(step, *names):
                folders[name] = recorded.absolute()
                continue
            source = specs.of((step, family, *names)).text
            source += path_hash(given[name]) if name in given else ""
            folders[name] = Path(self._root.name, md5(source))
            if not folders[name].exists():
                module, draft = block.family.module("generate"), self.folder()
                with computing_as_a_stage():
                    if name == GENERATED:
                        module.generate(block.data(split), StageJob(name=split, out=draft))
                    else:
                        module.read_folder(given[name], StageJob(name=name, out=draft))
                draft.rename(folders[name])
        return folders
