"""Runs the routing family's `long` preset: python benchmarks/routing_verdicts.py

It takes about an hour of CPU time, in a study under .work/; any options go to Snakemake. The
estimates, the verdicts and each seed's scores are copied to benchmarks/results/vrp. All but the
timings repeat exactly on one machine.
"""

import shutil
import subprocess
import sys
from pathlib import Path

import rlyard
from rlyard.study.base.layout import PARAMS
from rlyard.study.commands.init import editing_yaml, init_study, preset_params

HERE = Path(__file__).resolve().parent
STUDY, KEPT = HERE.parent / ".work/long-vrp", HERE / "results/vrp"


def main():
    if not STUDY.exists():
        init_study(STUDY, "long", ["vrp"])
    params = {"vrp": preset_params("long")["vrp"]}  # which may have changed since
    editing_yaml().dump(params, STUDY / PARAMS)
    subprocess.run([sys.executable, "-m", "snakemake", *sys.argv[1:]], cwd=STUDY, check=True)
    KEPT.mkdir(parents=True, exist_ok=True)
    for name in ("summary.csv", "comparisons.csv"):
        shutil.copyfile(STUDY / "results" / name, KEPT / name)
    scores = rlyard.Study(STUDY).scores("vrp").query("metric == 'gap'")
    by_seed = scores.groupby(["task", "method", "seed"]).value.mean().rename("gap")
    by_seed.round(4).to_csv(KEPT / "seeds.csv")


if __name__ == "__main__":
    main()
