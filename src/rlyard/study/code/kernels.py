"""Numba's cache locators, made to follow imports.

Numba compiles imported constants and functions into a kernel, but it notices only an edit to the
kernel's own file.
"""

from functools import cache
from pathlib import Path
from typing import Any

from numba.core import caching

from rlyard.study.code.fingerprint import Sources

_sources = cache(Sources)


class _FollowsImports:
    def __init__(self, function: Any, file: str) -> None:
        super().__init__(function, file)  # type: ignore[call-arg]
        self._module, self._file = function.__module__, Path(file).resolve()

    def get_source_stamp(self) -> tuple[str, ...]:
        code = _sources().code((self._module,), (), False)
        if self._file not in code.files:
            code = _sources().code((), (self._file,), False)
        # The cache holds the names of modules, so here a moved one counts.
        return code.fingerprint, *map(str, code.files)

    def get_disambiguator(self) -> str:
        """Outside a study the same kernel has another stamp, and each would evict the other."""
        return f"{super().get_disambiguator()}-study"  # type: ignore[misc]


class UserProvided(_FollowsImports, caching.UserProvidedCacheLocator):  # type: ignore[misc]
    """In NUMBA_CACHE_DIR."""


class InTree(_FollowsImports, caching.InTreeCacheLocator):  # type: ignore[misc]
    """Beside the source."""


class UserWide(_FollowsImports, caching.UserWideCacheLocator):  # type: ignore[misc]
    """In the user's cache folder, where the package is read-only."""
