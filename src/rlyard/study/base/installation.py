"""Ties a study to the installed package, through the link src/rlyard."""

import filecmp
import sys
from pathlib import Path

from rlyard.files.output import write_file
from rlyard.study.base.layout import INSTALLED, PACKAGE_LINK, WORK


def link_to_this_installation() -> None:
    """Points the study at this Python and, unless it is the checkout, at this package."""
    WORK.mkdir(exist_ok=True)
    python = WORK / "python"
    if not python.exists() or python.read_text() != sys.executable:  # a live run may be reading it
        write_file(python, sys.executable)
    if PACKAGE_LINK.is_symlink() and PACKAGE_LINK.resolve() != INSTALLED:
        PACKAGE_LINK.unlink()
    if not PACKAGE_LINK.exists():
        PACKAGE_LINK.parent.mkdir(exist_ok=True)
        PACKAGE_LINK.symlink_to(INSTALLED, target_is_directory=True)


def warn_of_a_copy() -> None:
    """`cp -rL` and some archivers turn the link into a folder, which no upgrade reaches."""
    copy = PACKAGE_LINK.resolve()
    packages = (Path(entry, "rlyard").resolve() for entry in sys.path)
    others = (path for path in packages if (path / "contract.py").is_file() and path != copy)
    installed = next(others, None) if copy == INSTALLED else INSTALLED
    if PACKAGE_LINK.is_symlink() or not copy.is_dir() or installed is None:
        return
    names = list(
        {str(f.relative_to(root)) for root in (copy, installed) for f in root.rglob("*.py")}
    )
    if len(filecmp.cmpfiles(copy, installed, names, shallow=False)[0]) < len(names):
        print(
            f"rlyard: warning: the stages run {PACKAGE_LINK}, a copy that differs from the"
            f" installed package in {installed}. To run that one, delete the copy and run"
            " `snakemake -n`.",
            file=sys.stderr,
        )
