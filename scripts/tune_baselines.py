"""Searches the baselines' grids: python scripts/tune_baselines.py [FAMILY[/BASELINE]...]

The pipeline does the work, in a study under .work/ that has the checkout's params. The rankings
are copied to benchmarks/tuning, and a test requires params.yaml to hold each one's best values.
"""

import shutil
import subprocess
import sys
from pathlib import Path

from ruamel.yaml import YAML

from rlyard.report.search import RANKING
from rlyard.study.base.layout import PARAMS, Layout
from rlyard.study.commands.init import init_study

CHECKOUT = Path(__file__).resolve().parents[1]
STUDY, RANKINGS = CHECKOUT / ".work/tuning", CHECKOUT / "benchmarks/tuning"


def tune(wanted: list[str]) -> None:
    yaml = YAML()
    params, copies = yaml.load(CHECKOUT / PARAMS), {}
    for family, block in params.items():
        names = [
            name
            for name in block["search"].get("grids", {})
            if not wanted or {family, f"{family}/{name}"} & {*wanted}
        ]
        block["search"]["baselines"] = names
        for name in names:
            copies[Layout(family).ranking(name) / RANKING] = RANKINGS / family / f"{name}.csv"
    if not copies:
        sys.exit(f"{PARAMS} has no grid for {' or '.join(wanted)}")
    if not STUDY.exists():
        init_study(STUDY)
    yaml.dump(params, STUDY / PARAMS)
    subprocess.run([sys.executable, "-m", "snakemake", *map(str, copies)], cwd=STUDY, check=True)
    for source, copy in copies.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(STUDY / source, copy)


if __name__ == "__main__":
    tune(sys.argv[1:])
