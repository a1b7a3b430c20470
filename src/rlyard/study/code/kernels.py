"""Keys the cache of each Numba kernel by the kernel's file and all that it imports.

Numba compiles imported constants and functions into a kernel, but it notices only an edit to the
kernel's own file. This covers rlyard's kernels and users' own, and leaves those of installed
libraries alone. `import rlyard` turns it on, so at first it loads only the standard library.
"""

import hashlib
import os
import pickle
import re
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import Any

_PACKAGE = Path(__file__).resolve().parents[2]
# Parsing would slow each solver's start. A false match, as in a comment, only widens the key.
_IMPORT = re.compile(
    r"(?:from[ \t]+([\w.]+)[ \t]+)?import(?:[ \t]*\(([^)]*)|[ \t]+([\w., \t*]+)|_\w+\(.([\w.]+))"
)
_import_times = {"rlyard": time.time_ns()}  # by module


def follow_imports_in_numba() -> None:
    """Takes effect at once if Numba is loaded, and otherwise when it is."""
    watcher = _ImportWatcher()
    watcher.extend_numba()
    sys.meta_path.insert(0, watcher)


class _ImportWatcher:
    """Finds no module, but notes when each is imported."""

    has_extended = False

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if target or name not in sys.modules:
            _import_times[name] = time.time_ns()
        self.extend_numba()  # Numba imports much more after its cache

    def extend_numba(self) -> None:
        numbas_cache = getattr(sys.modules.get("numba.core.caching"), "Cache", None)
        if self.has_extended or numbas_cache is None:
            return
        self.has_extended = True
        usual = numbas_cache.__init__

        def set_up(kernel_cache: Any, function: Any) -> None:
            usual(kernel_cache, function)  # which finds a folder that can be written to
            file = function.__code__.co_filename
            if Path(file).is_file() and not _is_library(file):
                name = f"{kernel_cache._impl.filename_base}.nbc"
                kernel_cache._cache_file = _CacheFile(Path(kernel_cache.cache_path, name), function)

        numbas_cache.__init__ = set_up


class _CacheFile:
    """A kernel's compiled forms, after a hash of them and of their key. Nothing is unpickled
    unless that fits, so a stale, foreign or damaged file counts as empty."""

    def __init__(self, path: Path, function: Any) -> None:
        self._path = path
        package = function.__globals__.get("__package__") or ""
        self._origin = (function.__module__, package, function.__code__.co_filename)
        self._key = _key(*self._origin)

    def load(self, signature: object) -> Any:
        return self._read().get(signature)

    def save(self, signature: object, compiled: object) -> None:
        if self._key is None or self._key != _key(*self._origin):
            return
        content = sys.modules["numba.core.serialize"].dumps(self._read() | {signature: compiled})
        draft = self._path.with_name(f".{os.urandom(8).hex()}.nbc")
        with suppress(OSError):  # on a full disk, the next run compiles again
            try:
                draft.write_bytes(hashlib.sha256(self._key + content).digest() + content)
                draft.replace(self._path)
            finally:
                draft.unlink(missing_ok=True)

    def flush(self) -> None:
        self._path.unlink(missing_ok=True)

    def _read(self) -> dict[object, Any]:
        with suppress(Exception):  # a signature may name a class that this process cannot import
            stored = self._path.read_bytes()
            if self._key and stored[:32] == hashlib.sha256(self._key + stored[32:]).digest():
                return dict(pickle.loads(stored[32:]))
        return {}


def _key(module: str, package: str, file: str) -> bytes | None:
    """Hashes a module and all that it imports. There is no key if a file has changed since it was
    imported, since the code in memory is then not what the file says."""
    parts: list[object] = [sys.modules["numba"].__version__]
    queue, seen = [(module, package, file)], {module}
    for name, parent, place in queue:
        try:
            status = Path(place).stat()
            if _is_library(place):  # an upgrade replaces all its files
                parts.append((name, status.st_size, status.st_mtime_ns))
                continue
            source = SourceFileLoader(name, place).get_data(place)
        except OSError:
            return None
        if name in sys.modules and status.st_ctime_ns > _import_time(name):
            return None
        content, names = _scanned(source, parent)
        parts.append((name, content))
        if _is_packaged(place):  # it compiles in no library's code
            names = [other for other in names if other.partition(".")[0] == "rlyard"]
        for other in names:
            if other not in seen and (spec := _spec(other)) and spec.has_location:
                queue.append((other, spec.parent or "", str(spec.origin)))
            seen.add(other)
    return hashlib.sha256(repr(parts).encode()).digest()


def _import_time(name: str) -> float:
    """Gives the time at which a loaded module was read, or an earlier one."""
    if name in _import_times or name.startswith("rlyard."):
        return _import_times.get(name, _import_times["rlyard"])
    import psutil

    return float(psutil.Process().create_time()) * 1e9


@cache
def _scanned(source: bytes, package: str) -> tuple[str, list[str]]:
    """Gives a file's hash, and the names that may be modules which it imports."""
    text = re.sub(r"\\\r?\n", " ", source.decode(errors="replace"))
    names = _imported_names(re.sub(r"#[^\n]*", lambda m: m[0].replace(")", ""), text), package)
    outside = (name for name in names if name.partition(".")[0] not in sys.stdlib_module_names)
    return hashlib.sha256(source).hexdigest(), sorted(set(outside))


def _imported_names(text: str, package: str) -> Iterator[str]:
    for base, *lists in _IMPORT.findall(text):
        members = re.findall(r"\w[\w.]*", re.sub(r"\bas\s+\w+", "", " ".join(lists)))
        if base:
            with suppress(ImportError):
                base = resolve_name(base, package)
                yield from (base, *(f"{base}.{member}" for member in members))
        else:  # `import a.b` gives the names in `a` too
            for member in members:
                yield from (member.rsplit(".", up)[0] for up in range(member.count(".") + 1))


def _spec(name: str) -> ModuleSpec | None:
    """Finds a module without importing it or its parents."""
    if name in sys.modules:
        return getattr(sys.modules[name], "__spec__", None)
    parent = name.rpartition(".")[0]
    with suppress(ImportError, KeyError, ValueError):
        if not parent:
            return find_spec(name)
        above = _spec(parent)
        if above and above.submodule_search_locations is not None:
            folders = getattr(sys.modules.get(parent), "__path__", above.submodule_search_locations)
            return PathFinder.find_spec(name, list(folders))
    return None


@cache
def _is_packaged(file: str) -> bool:
    return Path(file).resolve().is_relative_to(_PACKAGE)


@cache
def _is_library(file: str) -> bool:
    if _is_packaged(file):
        return False
    from rlyard.study.code.modules import is_library

    return is_library(Path(file).resolve())
