"""Finds a family by name: in the study's `families/` folder first, then in the package."""

import importlib
import importlib.util
import pkgutil
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

import rlyard.families
from rlyard.contract import Family


@dataclass(frozen=True)
class LoadedFamily:
    name: str
    description: Family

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
