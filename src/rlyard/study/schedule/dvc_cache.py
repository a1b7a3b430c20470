"""DVC's cache, verified. DVC itself trusts any read-only file there."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rlyard.study.base.dvc_files import md5


class VerifiedCache:
    def __init__(self, repo: Any) -> None:
        self._store = repo.cache.local
        trusting = self._store.check

        def check(name: str, *arguments: Any, **options: Any) -> Any:
            self._drop_if_damaged(name)
            return trusting(name, *arguments, **options)

        self._store.check = check  # DVC asks this before it restores a file, or skips storing one

    def recorded_files(self, out: Any) -> dict[Path, str] | None:
        """The hash of each file of an output. None for a folder whose list is lost."""
        path, name = Path(os.path.relpath(out.fs_path)), out.hash_info.value
        if not name or not name.endswith(".dir"):
            return {path: name} if name else None
        return self.listing(path, name)

    def listing(self, folder: Path, name: str) -> dict[Path, str] | None:
        self._drop_if_damaged(name)
        if not self._file(name).exists():
            return None
        return {folder / e["relpath"]: e["md5"] for e in json.loads(self._file(name).read_bytes())}

    def holds(self, out: Any) -> bool:
        files = self.recorded_files(out)
        return files is not None and all(self._file(name).exists() for name in files.values())

    def drop_damaged(self, outs: Iterable[Any]) -> list[Path]:
        """Drops damaged entries, and the outputs that are copies of them. Returns those."""
        copies, damaged = [], dict[str, str | None]()  # equal outputs share an entry
        for out in outs:
            for path, name in (self.recorded_files(out) or {}).items():
                if name not in damaged:
                    damaged[name] = self._drop_if_damaged(name)
                if damaged[name] and path.is_file() and md5(path) == damaged[name]:
                    copies.append(path)
        for path in copies:
            path.unlink()
        return copies

    def _drop_if_damaged(self, name: str) -> str | None:
        """Returns the hash that the damaged entry had."""
        file = self._file(name)
        if not file.is_file() or (found := md5(file)) == name.removesuffix(".dir"):
            return None
        file.unlink()
        return found

    def _file(self, name: str) -> Path:
        return Path(self._store.oid_to_path(name))
