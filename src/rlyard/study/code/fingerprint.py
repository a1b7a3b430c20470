"""The fingerprint of some modules and of all that they import, libraries aside."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import rlyard
from rlyard.study.base.layout import WORK, digest, shown, write_whole
from rlyard.study.code import syntax
from rlyard.study.code.modules import Finder, Module
from rlyard.study.code.releases import decides_results
from rlyard.study.code.syntax import Import, Syntax, read_syntax

MACHINERY = ("rlyard.study.", "rlyard.contract.")  # version.MACHINERY stands for these
_PARSED = WORK / "parsed.json"


@dataclass(frozen=True)
class Code:
    fingerprint: str
    files: dict[Path, Syntax | str]  # a data file of the package has its hash
    libraries: list[str]  # the modules of other packages that importing this code loads
    deciding: list[str]  # the top-level modules whose versions count as part of this code


class Sources:
    """The code as it is now: each file is read once."""

    def __init__(self) -> None:
        self._finder, self._syntax = cache(Finder), cache(self._read)
        self._links, self.code = cache(self._resolve), cache(self._code)
        # Parsing all of a study's code takes a second, so the outcome is kept by content.
        self._parser = digest(Path(syntax.__file__))
        self._kept, self._met = dict[str, list[object]](), dict[str, Syntax]()
        with suppress(OSError, ValueError, KeyError):
            self._kept = json.loads(_PARSED.read_bytes())[self._parser]

    def keep_parsed(self) -> None:
        if self._met.keys() - self._kept.keys():
            write_whole(_PARSED, json.dumps({self._parser: self._met}))

    def _code(
        self, modules: tuple[str, ...], scripts: tuple[Path, ...] = (), with_parents: bool = True
    ) -> Code:
        """Modules are numbered as they are met, so that no name or path counts."""
        scripts = tuple(script.resolve() for script in scripts)
        finder = self._finder(tuple(dict.fromkeys(script.parent for script in scripts)))
        entries = [*map(finder.find, modules), *(_script(finder, file) for file in scripts)]
        queue = list(dict.fromkeys(entry for entry in entries if entry and entry.file))
        eager, numbers = list(queue), {module: k for k, module in enumerate(queue)}
        parts, files = list[object](), dict[Path, Syntax | str]()
        named = [name for name in modules if not finder.find(name)]
        deciding = _deciding(named, is_packaged=False)

        def number(module: Module) -> int:
            if module not in numbers:
                numbers[module] = len(queue)
                queue.append(module)
            return numbers[module]

        for module in queue:
            assert module.file
            parsed = files[module.file] = self._syntax(module.file)
            links = [
                (found.bound, member, number(target) if isinstance(target, Module) else target)
                for found, member, target in self._links(finder, module)
            ]
            outside = [t for _, _, t in self._links(finder, module) if isinstance(t, str)]
            deciding |= _deciding(outside, _is_packaged(finder, module))
            data = list(_package_data(finder, module, parsed))
            files |= data
            parts.append((parsed.body, links, [content for _, content in data]))
            if module is queue[-1] and with_parents:  # last, because a moved module has others
                for parent in (p for known in list(queue) for p in _parents(finder, known)):
                    assert parent.file
                    inner = files[parent.file] = self._syntax(parent.file)
                    if inner.body or inner.imports:
                        number(parent)

        libraries = set[str]()
        for module in eager:
            for found, _, target in self._links(finder, module):
                if found.is_eager and isinstance(target, str):
                    libraries |= {target, f"{target}.{found.member}".rstrip(".")}
                elif found.is_eager and isinstance(target, Module) and target not in eager:
                    eager.append(target)
        fingerprint = hashlib.sha256(repr(parts).encode()).hexdigest()[:32]
        return Code(fingerprint, files, sorted(libraries), sorted(deciding))

    def _resolve(self, finder: Finder, module: Module) -> list[tuple[Import, str, Module | str]]:
        """Each import with the name that it takes, and its module: a name if we do not follow."""
        assert module.file
        package = module.name if module.folders else module.name.rpartition(".")[0]
        links: list[tuple[Import, str, Module | str]] = []
        for found in self._syntax(module.file).imports:
            base = package.rsplit(".", found.level - 1)[0] if found.level else ""
            name, member = ".".join(filter(None, [base, found.module])), found.member
            if name == "rlyard" and member in rlyard.HOMES:
                name = rlyard.HOMES[member]
            elif member and finder.find(f"{name}.{member}"):
                name, member = f"{name}.{member}", ""
            target = None if f"{name}.".startswith(MACHINERY) else finder.find(name)
            links.append((found, member, target if target and target.file else name))
        return links

    def _read(self, file: Path) -> Syntax:
        source = file.read_bytes()
        key = hashlib.sha256(source).hexdigest()
        if key in self._kept:
            body, imports, *rest = self._kept[key]
            parsed = Syntax(body, [Import(*found) for found in imports], *rest)  # type: ignore[arg-type,attr-defined]
        else:
            parsed = read_syntax(shown(file), source)
        self._met[key] = parsed
        return parsed


def _deciding(modules: list[str], is_packaged: bool) -> set[str]:
    libraries = {name.partition(".")[0] for name in modules}
    return {name for name in libraries if decides_results(name, is_packaged)}


def _is_packaged(finder: Finder, module: Module) -> bool:
    return bool(module.file and module.file.is_relative_to(finder.package))


def _script(finder: Finder, file: Path) -> Module:
    """A file that an import could name goes by that name, for the sake of its relative imports."""
    parts = shown(file).with_suffix("").parts
    parts = parts[:-1] if parts[-1] == "__init__" else parts
    names = [parts]
    if len(parts) > 2:
        names += [("rlyard", *parts), ("rlyard", "families", parts[1], parts[0], *parts[2:])]
    found = (finder.find(".".join(name)) for name in reversed(names))
    return next((m for m in found if m and m.file == file), Module(file.stem, file))


def _parents(finder: Finder, module: Module) -> list[Module]:
    parts = module.name.split(".")
    found = (finder.find(".".join(parts[:end])) for end in range(1, len(parts)))
    return [parent for parent in found if parent and parent.file]


def _package_data(finder: Finder, module: Module, parsed: Syntax) -> Iterator[tuple[Path, str]]:
    """The templates and weights that a packaged module may read. Users list theirs in `files`."""
    assert module.file
    if parsed.reads_beside_itself and module.file.is_relative_to(finder.package):
        beside: Sequence[Path] = sorted(module.file.parent.glob("[!.]*.*"))
        yield from ((f, digest(f)) for f in beside if f.suffix in (".html", ".safetensors"))
