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
from rlyard.study.base.dvc_files import differing_outputs
from rlyard.study.base.exclusion import SCHEDULED, call_mending
from rlyard.study.base.layout import digest
from rlyard.study.code.libraries import preload
from rlyard.study.params.blocks import Block, read_params
from rlyard.study.params.check import files_in
from rlyard.study.params.specs import Spec, Specs, spec_file, spec_key
from rlyard.study.params.stage_files import require_specs
from rlyard.study.stage.watch import Watch


class OutOfDate(InputError):
    """No fault of a method's: running the pipeline again is the cure."""


class Guard:
    def __init__(self, params: Block, arguments: Sequence[str]) -> None:
        self.params, self._key = params, spec_key(arguments)
        self._family = arguments[1] if len(arguments) > 1 else None
        self._specs = Specs(params)
        self._spec: Spec = self._specs.of(self._key)
        self._require_recorded_spec()
        preload(self._spec.code.libraries)

    @contextmanager
    def working(
        self, out: Path | None, upstream: Iterable[Path] = (), own: Iterable[Path] = ()
    ) -> Iterator[str]:
        """Wraps the work of a stage that reads the folders `upstream`, and may use `out` and
        `own` freely. Yields a hash of all that its result follows from."""
        upstream = list(upstream)
        for folder in upstream:
            if not folder.is_dir():
                raise OutOfDate(f"{folder} has not been made yet; run the pipeline again")
        if SCHEDULED not in os.environ:  # Snakemake's jobs verify what they restore
            _refuse_damaged(upstream)
        before = _contents(upstream)
        if out:
            out.mkdir(parents=True, exist_ok=True)

        watch = Watch(self._spec, [*upstream, *own, *filter(None, [out])])
        if self._family and self._key[0] != "rank":  # which runs none of the family's code
            layout = f"rlyard.families.{self._family}.stages"  # it only names files
            watch.check_loaded(besides=self._specs.sources.code((layout,)).files)
        with watch:
            yield hashlib.sha256(repr((self._spec.text, before)).encode()).hexdigest()

        now = _contents(upstream)
        changed = self._spec.difference(Specs(read_params()).of(self._key))
        changed = changed or next((f for f in before | now if before.get(f) != now.get(f)), None)
        if changed:
            raise OutOfDate(f"{changed} changed while this stage ran; run it again")

    def _require_recorded_spec(self) -> None:
        file = spec_file(self._key)
        if not (file.is_file() and file.read_text("utf-8") == self._spec.text):
            require_specs(self.params)
            file.unlink(missing_ok=True)  # so `resolve` runs, even if DVC sees no other reason
            raise OutOfDate(
                "params, code or files have changed since `resolve` ran; run snakemake again, or"
                " dvc repro without --single-item"
            )


def _contents(folders: list[Path]) -> dict[str, str]:
    return {str(file): digest(file) for folder in folders for file in files_in(folder)}


def _refuse_damaged(folders: list[Path]) -> None:
    """DVC copies from its cache without looking."""
    if differing_outputs(folders) and (damaged := call_mending("cache")):
        raise OutOfDate(
            f"{damaged.splitlines()[0]} was damaged in DVC's cache, and has been dropped; run"
            " the pipeline again to redo it"
        )
