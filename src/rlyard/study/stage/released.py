"""Serves the dvc.yaml files of rlyard 0.1, and others written by hand in their form.

Their stages list source files and no spec, and each has a receipt.json among its outputs. The
receipt is now a copy of the spec, so a stage that depends on one follows what the spec follows.
Nothing reads a receipt: the scheduler compares its hash with the spec's.
"""

from pathlib import Path

from rlyard.study.stage.layout import PACKAGE_LINK, WORKFLOW, Layout
from rlyard.study.stage.specs import Spec

RECEIPT = "receipt.json"


def wants_receipts(family: str) -> bool:
    stages = Layout(family).stages
    return stages.is_file() and RECEIPT.encode() in stages.read_bytes()


def tracks_extras(stages: Path) -> bool:
    """Whether its outputs include those that rlyard 0.1 did not write: validation scores, tables
    for papers, PDFs, comparisons.csv and README.md. Written unlisted, they could go stale."""
    return stages.is_file() and any(
        name in stages.read_bytes() for name in (b"/tables", b"/comparisons.csv")
    )


def write_receipt(out: Path, spec: Spec) -> None:
    (out / RECEIPT).write_bytes(spec.text.encode())


def link_packaged_agents() -> None:
    """Their `pin` stage looks for every agent's file in agents/<family>/."""
    for stages in WORKFLOW.glob("*/dvc.yaml"):
        folder = Path("agents", stages.parent.name)
        if f"- {folder}/${{item.kind}}.py".encode() in stages.read_bytes():
            folder.mkdir(parents=True, exist_ok=True)
            for link in packaged_links(folder.name):
                if not link.exists():
                    link.unlink()
            for file in (PACKAGE_LINK / "families" / folder.name / "agents").glob("[!_]*.py"):
                if not (folder / file.name).exists():
                    (folder / file.name).symlink_to("../.." / file)


def packaged_links(family: str) -> list[Path]:
    links = filter(Path.is_symlink, Path("agents", family).glob("*.py"))
    return [link for link in links if link.readlink().is_relative_to("../.." / PACKAGE_LINK)]
