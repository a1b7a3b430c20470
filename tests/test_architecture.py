"""Imports point one way, and shared code names no family."""

import re

from studies import CHECKOUT

PACKAGE = CHECKOUT / "src/rlyard"
FAMILIES = [path.parent.name for path in PACKAGE.glob("families/*/__init__.py")]
MAY_IMPORT = {
    "study": {"study", "report", "learn", "contract"},
    "report": {"report", "contract"},
    "learn": {"learn", "contract"},
    "files": {"files", "contract"},
    **{f"families/{name}": {f"families.{name}", "learn", "files", "contract"} for name in FAMILIES},
}


def test_imports_point_one_way():
    for folder, allowed in MAY_IMPORT.items():
        for file in (PACKAGE / folder).rglob("*.py"):
            imported = re.findall(
                r"(?:from|import) rlyard\.(families\.\w+|(?!families)\w+)", file.read_text()
            )
            assert set(imported) <= allowed, file


def test_shared_code_names_no_family():
    shared = [CHECKOUT / name for name in ("Snakefile", "dvc.yaml", "workflow/stages.smk")]
    shared += [
        file
        for part in ("study", "report", "learn", "files")
        for file in (PACKAGE / part).rglob("*.py")
    ]
    assert "tsp" in FAMILIES
    for file in shared:
        names = "|".join(FAMILIES)  # some are plain words, so only their use as a name counts
        assert not re.search(rf"""(["'/]|families\.)({names})\b""", file.read_text()), file
