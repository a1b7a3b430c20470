"""Fails a stage that uses anything beyond its spec, and gives the line that would track it."""

import os
import re
import shlex
import shutil
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path

from rlyard.contract import InputError
from rlyard.study.base.layout import INSTALLED, LOGS, PARAMS, WORK, shown
from rlyard.study.code.modules import is_library
from rlyard.study.code.syntax import FILE_NAME, Syntax
from rlyard.study.params.blocks import ENV, FILES, PASS_ENV
from rlyard.study.params.specs import Spec, texts_in
from rlyard.study.stage.listening import ALL_VARIABLES, Use, is_own

# These say where and how a stage runs, and whom it logs to, but not what it computes.
PASSED = (
    *("HOME", "PATH", "PWD", "USER", "HOSTNAME", "SHELL", "TERM", "DISPLAY", "TMPDIR", "LANG"),
    *("LANGUAGE", "LOGNAME", "COLUMNS", "LINES", "NO_COLOR"),
    *("LC_*", "XDG_*", "PYTHON*", "RLYARD_*", "DVC_*", "SLURM_*", "*_NUM_THREADS", "MPL*"),
    *("CUDA_*", "CUBLAS_*", "NVIDIA_*", "WANDB_*", "MLFLOW_*", "COMET_*", "NEPTUNE_*", "TQDM_*"),
    *("*_API_KEY", "*_TOKEN"),
)
_SYSTEM = ("/bin", "/dev", "/etc", "/lib", "/lib64", "/proc", "/run", "/sbin", "/sys", "/usr")
_MACHINERY = [INSTALLED / name for name in ("study", "contract.py", "__init__.py")]
_COMPILED = (".pyc", ".nbi", ".nbc")  # by Python and by Numba
_WRITTEN = WORK / "written"  # files that users' code both names and writes


class Seal:
    def __init__(self, spec: Spec, folders: Iterable[Path], untracked: Iterable[Path] = ()) -> None:
        """The stage may read `folders` freely, and run the `untracked` files."""
        self._spec = spec
        self._study = Path.cwd()
        self._code = {*spec.code.files, *untracked}
        listed = map(Path, spec.listed(FILES))
        self._free = [
            path.resolve() for path in (*folders, *listed, WORK, LOGS / "tensorboard", INSTALLED)
        ]
        self._known = {*self._code, *(Path(name).resolve() for name in spec.files)}
        self._variables = [*PASSED, *spec.listed(ENV), *spec.listed(PASS_ENV)]
        self._exempt = _outside_users_data()  # now, as a hook may fire while tempfile holds a lock
        self._began = time.time_ns() - 10**7  # files are stamped by a coarser clock
        self._appended = set[Path]()  # these hold more than the stage wrote
        self._breach: InputError | None = None

    def judge(self, use: Use) -> None:
        """Raises an InputError if the spec does not cover the use."""
        match use.kind:
            case "run":
                self._ran(use)
            case "read":
                self._read(use.name)
            case "list":
                self._read(use.name, is_folder=True)
            case "write":
                self._known.add(Path(use.name).resolve())  # what the stage wrote, it may read
            case "append":
                file = Path(use.name).resolve()
                if file.is_file() and not self._is_its_own(file):
                    self._appended.add(file)
            case "command":
                self._started(shlex.split(use.name))
            case "set":
                self._variables.append(use.name)
            case "variable":
                self._looked_up(use.name)

    @contextmanager
    def holding(self) -> Iterator[None]:
        """Wraps a stage's work. At its end, raises for a breach that the user's code caught, and
        for a file that it names but that only a compiled library can have opened."""
        named = {file: _stamp(file) for file in self._named_files()}
        try:
            yield
        finally:
            if self._breach:
                raise self._breach from None
            changed = [file for file, stamp in named.items() if _stamp(file) != stamp]
            with _WRITTEN.open("a", encoding="utf-8") as log:
                log.writelines(f"{file}\n" for file in changed)
        written = _WRITTEN.read_text("utf-8").splitlines()
        for file in named:
            if str(file) not in written:
                self._read(os.path.relpath(file), verb="names")

    def _named_files(self) -> set[Path]:
        """Gives the paths in the strings of the user's code, and of its settings."""
        own = {f: s for f, s in self._spec.code.files.items() if is_own(str(f))}
        settings = [text for block in self._spec.blocks.values() for text in texts_in(block)]
        paths = [Path(text) for text in settings if own and FILE_NAME.fullmatch(text)]
        for file, syntax in own.items():
            if isinstance(syntax, Syntax):
                folders = [Path(), file.parent] if syntax.reads_beside_itself else [Path()]
                paths += [folder / name for folder in folders for name in syntax.file_names]
        unseen = (path for path in paths if path.suffix != ".py" and not self._is_exempt(path))
        return {path.resolve() for path in unseen}

    def _read(self, name: str, is_folder: bool = False, verb: str = "reads") -> None:
        path = Path(name)
        if name.endswith(_COMPILED) or self._is_exempt(path):
            return
        file = path.resolve()
        places = (file, path.parent.resolve() / path.name)  # an input may be a link into the cache
        if file in self._known or any(p.is_relative_to(f) for p in places for f in self._free):
            return
        if not (file.is_dir() if is_folder else file.is_file()) or is_library(file):
            return
        if not all(map(self._is_its_own, [file, *file.iterdir()] if is_folder else [file])):
            place = os.path.relpath(path) if not path.is_absolute() else str(shown(file))
            scratch = ". If the code wrote it, delete it and write to a temporary folder"
            self._refuse(f"the code {verb} {place}, which is not tracked", FILES, place, scratch)

    def _is_its_own(self, file: Path) -> bool:
        """Tells whether the stage made the file, perhaps in compiled code like torch.save."""
        is_new = file.exists() and file.stat().st_ctime_ns >= self._began
        return is_new and file not in self._appended

    def _is_exempt(self, path: Path) -> bool:
        """Tells the files of Python, the system and temporary folders, unless the study's own."""
        if not path.is_absolute() or path.is_relative_to(self._study):
            return False
        return bool(self._exempt.match(str(path)))

    def _started(self, words: list[str]) -> None:
        """Judges the program, and each argument that is a file, as if the stage had read them."""
        program = shutil.which(words[0]) if words else None
        for word in [program or "", *words[1:]]:
            if os.path.isfile(name := word.rpartition("=")[2]):  # noqa: PTH113, as it may be any text
                self._read(name, verb="runs a program with")

    def _ran(self, use: Use) -> None:
        if not use.name.endswith(".py") or (file := Path(use.name).resolve()) in self._code:
            return
        if file.is_relative_to(INSTALLED):
            if any(map(file.is_relative_to, _MACHINERY)):
                return
        elif is_library(file) or not file.is_file():
            return
        elif not (file.is_relative_to(self._study) or Path(use.caller).resolve() in self._code):
            return  # a library made it
        elif any(map(file.is_relative_to, self._free)):
            return
        cause = f"{shown(file)} is run, but no import statement leads to it, so it is not tracked"
        self._refuse(cause, FILES, str(shown(file)))

    def _looked_up(self, name: str) -> None:
        if any(fnmatchcase(name, pattern) for pattern in self._variables):
            return
        if name == ALL_VARIABLES:
            cause = "the code reads the whole environment; list what counts under `env`"
            self._refuse(cause, PASS_ENV, '"*"')
        cause = f"the code reads the environment variable {name}, which is not tracked"
        self._refuse(cause, ENV, name, f", or `{PASS_ENV}: [{name}]` if it cannot change a result")

    def _refuse(self, cause: str, key: str, entry: str, alternative: str = "") -> None:
        if not self._spec.blocks:  # such a stage runs only rlyard's own reporting
            return
        block = next(iter(self._spec.blocks))
        cure = f"in {PARAMS}, add `{key}: [{entry}]` to {block}{alternative}"
        self._breach = InputError(f"{cause}; {cure}")
        raise self._breach


def _stamp(file: Path) -> int | None:
    return file.stat().st_mtime_ns if file.is_file() else None


def _outside_users_data() -> re.Pattern[str]:
    """Matches paths in the system's folders, and in the hidden ones where libraries keep caches."""
    caches = [
        value for name, value in os.environ.items() if re.search("CACHE|CONFIG_?(DIR|HOME)", name)
    ]
    folders = [*_SYSTEM, "/System", "/Library", "/var/cache", "/var/lib", tempfile.gettempdir()]
    folders += [sys.prefix, sys.base_prefix, str(Path.home() / "Library"), *caches]
    starts = [f"{folder}/" for folder in folders if folder.startswith("/") and folder != "/"]
    return re.compile("|".join(map(re.escape, [*starts, f"{Path.home()}/."])))
