"""Which release of each library a stage runs with."""

import json
import platform
import sys
from collections.abc import Iterable
from functools import cache
from importlib import metadata

# Methods compute with these, or only draw and read with them. No two laptops have the same builds,
# so a pulled study would retrain everywhere if they were in its specs. They are recorded instead.
GENERAL = frozenset(
    {
        *("PIL", "llvmlite", "matplotlib", "numba", "numpy", "pandas", "pydantic", "safetensors"),
        *("scipy", "torch", "tqdm", "typing_extensions", "yaml"),
    }
)
# The package's other imports only read files, draw or schedule. These are methods or problems.
WRAPPED = frozenset({"cma", "gymnasium", "ortools"})
_RECORDED = ("numpy", "scipy", "numba", "torch", "ale_py", "minatar", *sorted(WRAPPED))


def decides_results(library: str, is_packaged: bool) -> bool:
    """Tells whether an import of this top-level module puts its version in the spec."""
    if is_packaged:
        return library in WRAPPED
    return library not in GENERAL and library not in sys.stdlib_module_names and library != "rlyard"


def releases(libraries: Iterable[str]) -> dict[str, str]:
    """Maps the installed distributions behind these top-level modules to their versions."""
    return dict(sorted(found for library in set(libraries) for found in _releases_of(library)))


def running_versions(libraries: Iterable[str] = ()) -> dict[str, str]:
    """Gives the versions of Python, of the numerical libraries, and of these further modules."""
    return {"python": platform.python_version()} | releases([*_RECORDED, *libraries])


@cache
def _releases_of(library: str) -> list[tuple[str, str]]:
    # Asking which distribution owns a module reads all their lists of files, so try its name first.
    found = list(metadata.distributions(name=library))[:1]
    if not found and library not in _RECORDED:
        found = [metadata.distribution(name) for name in _owners().get(library, ())]
    return [(each.name.lower(), _version(each)) for each in found]


def _version(distribution: metadata.Distribution) -> str:
    """Leaves out a build's tag, such as +cpu, but adds the commit of an install from git."""
    origin = json.loads(distribution.read_text("direct_url.json") or "{}")
    commit = origin.get("vcs_info", {}).get("commit_id")
    return distribution.version.partition("+")[0] + (f"+{commit[:12]}" if commit else "")


_owners = cache(metadata.packages_distributions)
