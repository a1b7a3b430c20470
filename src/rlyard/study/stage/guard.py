"""Keeps a result from being recorded under values that did not make it.

DVC reads a stage's params and hashes its inputs after the command ends, so an edit during the run
would be credited with the old result. A stage therefore makes its spec afresh when it starts and
when it ends, and fails unless both equal the one that DVC will hash.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from rlyard.contract import InputError
from rlyard.study.base.dvc_files import is_under_dvc
from rlyard.study.base.exclusion import SCHEDULED
from rlyard.study.base.layout import digest, files_in
from rlyard.study.code.libraries import preload
from rlyard.study.params.blocks import Block, read_params
from rlyard.study.params.specs import Spec, Specs, spec_file, spec_key
from rlyard.study.params.stage_files import require_specs
from rlyard.study.stage.listening import Listener
from rlyard.study.stage.resolve import guard_recent_files
from rlyard.study.stage.seal import Seal


class OutOfDate(InputError):
    """No fault of a method's: running the pipeline again is the cure."""


class Guard:
    def __init__(self, params: Block, arguments: Sequence[str]) -> None:
        self.params, self._key = params, spec_key(arguments)
        self._title = " ".join(arguments)
        self._family = arguments[1] if len(arguments) > 1 else None
        self._listener = Listener()
        self.specs = Specs(params)
        self.spec: Spec = self.specs.of(self._key)
        self._require_recorded_spec()
        preload(self.spec.code.libraries)

    @contextmanager
    def working(
        self, out: Path | None, upstream: Iterable[Path] = (), own: Iterable[Path] = ()
    ) -> Iterator[str]:
        """Wraps the work of a stage that reads the folders `upstream`, and may use `out` and
        `own` freely. Yields a hash of all that its result follows from."""
        upstream, own = list(upstream), list(own)
        for folder in upstream:
            if not folder.is_dir():
                raise OutOfDate(f"{folder} has not been made yet; run the pipeline again")
        before = _contents(upstream)
        if out:
            out.mkdir(parents=True, exist_ok=True)

        # The family's stages.py only names files, and `rank` runs none of the family's code.
        unused = [f"rlyard.families.{self._family}", f"rlyard.families.{self._family}.stages"]
        untracked = self.specs.sources.code(tuple(unused)).files if self._family else ()
        seal = Seal(self.spec, [*upstream, *own, *filter(None, [out])], untracked)
        with seal.holding(), self._listener.judged_by(seal.judge):
            yield hashlib.sha256(repr((self.spec.text, before)).encode()).hexdigest()

        now = _contents(upstream)
        changed = self.spec.difference(Specs(read_params()).of(self._key))
        changed = changed or next((f for f in before | now if before.get(f) != now.get(f)), None)
        if changed:
            raise OutOfDate(f"{changed} changed while this stage ran; run it again")
        if out and is_under_dvc() and SCHEDULED not in os.environ:
            guard_recent_files(self.specs, [out, *own], self._title)

    def _require_recorded_spec(self) -> None:
        file = spec_file(self._key)
        if not (file.is_file() and file.read_text("utf-8") == self.spec.text):
            require_specs(self.params)
            raise OutOfDate(
                "params, code, files or variables have changed since `resolve` ran; run snakemake"
                " again, or dvc repro without --single-item"
            )


def _contents(folders: list[Path]) -> dict[str, str]:
    return {str(file): digest(file) for folder in folders for file in files_in(folder)}
