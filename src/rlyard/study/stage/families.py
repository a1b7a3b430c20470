"""Finds a family by name: in the study's `families/` folder first, then in the package."""

import ast
import filecmp
import importlib
import importlib.util
import pkgutil
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

import rlyard.families
from rlyard.contract import Family, InputError
from rlyard.study.stage.layout import AGENTS


@dataclass(frozen=True)
class LoadedFamily:
    name: str
    description: Family

    def agents(self) -> dict[str, str]:
        """The module of each kind: those that the family lists, then the study's own."""
        folder, listed, own = AGENTS / self.name, self.description.agents, {}
        for file in sorted(folder.glob("*.py")):
            if file.stem not in listed:
                own[file.stem] = f"agents.{file.stem}"
            elif not (file.is_symlink() or filecmp.cmp(file, self.source(listed[file.stem]))):
                raise InputError(f"{file}: the package has an agent of this name; rename yours")
        if own and str(folder.absolute()) not in self.module("agents").__path__:
            self.module("agents").__path__.append(str(folder.absolute()))
        return {**self.description.agents, **own}

    def module(self, relative_name: str) -> ModuleType:
        return importlib.import_module(f"rlyard.families.{self.name}.{relative_name}")

    def has_module(self, relative_name: str) -> bool:
        return importlib.util.find_spec(f"rlyard.families.{self.name}.{relative_name}") is not None

    def source(self, relative_name: str) -> Path:
        """A module's file, without running it."""
        spec = importlib.util.find_spec(f"rlyard.families.{self.name}.{relative_name}")
        if spec is None or spec.origin is None:
            raise ModuleNotFoundError(f"the family {self.name} has no module {relative_name}")
        return Path(spec.origin)


def with_siblings(source: Path) -> list[Path]:
    """The file, and those beside it that it reaches by `from .name import ...`."""
    files = [source]
    for file in files:
        for node in ast.walk(ast.parse(file.read_bytes(), file)):
            if isinstance(node, ast.ImportFrom) and node.level == 1:
                names = [node.module] if node.module else [alias.name for alias in node.names]
                siblings = [source.with_name(f"{name}.py") for name in names]
                files += [path for path in siblings if path.is_file() and path not in files]
    return files


def family_names() -> list[str]:
    _search_the_study()
    return sorted(
        found.name for found in pkgutil.iter_modules(rlyard.families.__path__) if found.ispkg
    )


def load_family(name: str) -> LoadedFamily:
    _search_the_study()
    return LoadedFamily(name, importlib.import_module(f"rlyard.families.{name}").FAMILY)


def _search_the_study() -> None:
    folder = str(Path("families").absolute())
    if folder not in rlyard.families.__path__:
        rlyard.families.__path__.insert(0, folder)
