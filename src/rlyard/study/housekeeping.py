"""Small duties around a run: links to the installed code, and tidying."""

import shutil
import subprocess
import sys
from pathlib import Path

import rlyard
from rlyard.study.stage.layout import AGENTS, GENERATED, WORK, Layout
from rlyard.study.stage.params import Block, family_params
from rlyard.study.stage.receipts import RECEIPT


def refresh_links(study: Path = Path()) -> None:
    """Points the study at this Python and, unless it is the checkout, at this package.

    Stages depend on files under src/rlyard, so upgrading the package makes them stale.
    """
    (study / WORK).mkdir(exist_ok=True)
    python = study / WORK / "python"
    if not python.exists() or python.read_text() != sys.executable:  # a live run may be reading it
        python.write_text(sys.executable)
    link, package = study / "src" / "rlyard", Path(rlyard.__file__).resolve().parent
    if link.is_symlink() and link.resolve() != package:
        link.unlink()
    if not link.exists():
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(package, target_is_directory=True)
    _link_agents(study, link.resolve())


def _link_agents(study: Path, package: Path) -> None:
    """DVC looks for an agent's file in one place, so the package's are linked beside the user's."""
    for folder in (study / AGENTS).glob("*/"):
        for link in folder.glob("*.py"):
            if link.is_symlink() and not link.exists():
                link.unlink()
        for file in (package / "families" / folder.name / "agents").glob("[!_]*.py"):
            if not (folder / file.name).exists():
                (folder / file.name).symlink_to("../../src/rlyard" / file.relative_to(package))


def allow_missing_git(study: Path = Path()) -> None:
    """DVC refuses a folder outside git, such as an unpacked archive, unless it is told."""
    from dvc.config import Config

    command = ["git", "rev-parse", "--git-dir"]
    if (
        not shutil.which("git")
        or subprocess.run(command, cwd=study, capture_output=True).returncode
    ):
        with Config(str(study / ".dvc")).edit("local") as config:
            config["core"]["no_scm"] = True


def remove_unnamed_data(params: Block) -> None:
    """Stages depend on a whole split, so the copy of a folder that params no longer name would
    keep earlier results from being restored. DVC's cache still has it."""
    for family in params:
        for split in ("train", "test"):
            named = {GENERATED, *family_params(params, family).outline.folders(split)}
            for receipt in list(Layout(family).data(split).parent.glob(f"*/{RECEIPT}")):
                if receipt.parent.name not in named:
                    shutil.rmtree(receipt.parent)
