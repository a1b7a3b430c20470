"""Finds a family by name: in the study's `families/` folder first, then in the package."""

import importlib
import importlib.util
import pkgutil
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

import rlyard.families
from rlyard.contract import Family
from rlyard.study.stage.layout import AGENTS


@dataclass(frozen=True)
class LoadedFamily:
    name: str
    description: Family

    def agents(self) -> dict[str, str]:
        """The module of each kind: those that the family lists, then the study's own."""
        folder = AGENTS / self.name
        own = {
            file.stem: f"agents.{file.stem}"
            for file in sorted(folder.glob("*.py"))
            if file.stem not in self.description.agents
        }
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
