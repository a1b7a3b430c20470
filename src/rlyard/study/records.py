"""Tells whether what a study has recorded still follows from its params, code and files."""

from functools import cache
from pathlib import Path

from rlyard.study.dvc_adapter.files import md5, path_hash, recorded_stages
from rlyard.study.stage.layout import LAUNCHER, SPECS, Layout
from rlyard.study.stage.released import RECEIPT
from rlyard.study.stage.specs import Specs, spec_key


class Records:
    def __init__(self, specs: Specs, family: str) -> None:
        self._specs, self._family = specs, family
        self._stages = recorded_stages(Layout(family).stages.with_suffix(".lock"))
        self.is_current = cache(self._is_current)

    def _is_current(self, step: str, *names: str) -> bool:
        """Of the stage `step FAMILY names...`, and of those that it needs."""
        arguments = [step, self._family, *names]
        stage = self._stages.get(" ".join([*LAUNCHER, *arguments]))
        if stage is None:
            return False
        expected = md5(self._specs.of(spec_key(arguments)).text)
        for name, recorded in (stage["deps"] | stage["outs"]).items():
            path = Path(name)
            if path.is_relative_to(SPECS) or (path.name == RECEIPT and name in stage["outs"]):
                if recorded != expected:
                    return False
            elif not name.startswith("src/") and not (
                path.exists() and path_hash(path) == recorded
            ):
                return False
        return all(self.is_current(*needed) for needed in self._needs(step, names))

    def _needs(self, step: str, names: tuple[str, ...]) -> list[tuple[str, ...]]:
        if step in ("generate", "read"):
            return []
        split = "train" if step == "train" else "test"
        folders = self._specs.family(self._family).outline.folders(split)
        data = [("generate", split), *(("read", split, name) for name in folders)]
        return [*data, ("train", *names)] if step == "evaluate" else data
