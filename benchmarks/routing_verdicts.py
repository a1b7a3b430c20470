"""What learning adds to the routing search.

This runs the routing family's `long` preset, with three training seeds, as a study in
.work/long-vrp. It leaves out `pomo`, which does not search, and takes half as many test instances.
A stopped run resumes, and any options go to Snakemake.
[The manual](../../docs/vrp.md) describes the methods and the tasks.

A gap is the per cent above a longer search with the hand rule, so it can be negative. Brackets hold
95% intervals over seeds and instances. The first [verdicts](../../docs/verdicts.md) answer the
preset's named questions; the others are corrected for the number of comparisons.
Budgets are counted in work, so all but the timings repeat exactly on one
machine. [vrp/](vrp) has the study's tables, and each seed's mean.
"""

import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd

import rlyard
from rlyard.study.base.layout import PARAMS
from rlyard.study.commands.init import editing_yaml, init_study, preset_params

HERE = Path(__file__).resolve().parent
STUDY, KEPT = HERE.parent / ".work/long-vrp", HERE / "results/vrp"


def main():
    if not STUDY.exists():
        init_study(STUDY, "long", ["vrp"])
    block = preset_params("long")["vrp"]  # which may have changed since
    del block["agents"]["pomo"]
    for name in [name for name in block["questions"] if name.startswith("pomo")]:
        del block["questions"][name]
    for instances in block["data"]["test"]["sets"]:
        instances["count"] //= 2
    editing_yaml().dump({"vrp": block}, STUDY / PARAMS)
    command = [sys.executable, "-m", "snakemake", *sys.argv[1:]]
    subprocess.run(command, cwd=STUDY, stdout=sys.stderr, check=True)
    KEPT.mkdir(parents=True, exist_ok=True)
    for name in ("summary.csv", "questions.csv", "comparisons.csv"):
        shutil.copyfile(STUDY / "results" / name, KEPT / name)
    scores = rlyard.Study(STUDY).scores("vrp").query("metric == 'gap'")
    by_seed = scores.groupby(["task", "method", "seed"]).value.mean().rename("gap")
    by_seed.round(4).to_csv(KEPT / "seeds.csv")
    print(report(KEPT))


def report(folder):
    means = pd.read_csv(folder / "summary.csv").query("metric == 'gap'")
    pairs = pd.read_csv(folder / "comparisons.csv").query("metric == 'gap'")
    gaps = {
        (f"`{row.method}`", row.task): interval(row.estimate, row) for row in means.itertuples()
    }
    asked = differences(pd.read_csv(folder / "questions.csv"))
    tables = {"Gap (%)": gaps, "Named question": asked, "Difference in gap": differences(pairs)}
    return "\n\n".join(table(title, cells) for title, cells in tables.items())


def differences(pairs):
    return {
        (f"`{row.method}` less `{row.rival}`", row.task): (
            f"{interval(row.difference, row)} {row.verdict}"
        )
        for row in pairs.itertuples()
    }


def interval(value, row):
    return f"{value:z.2f} [{row.ci_low:z.2f}, {row.ci_high:z.2f}]"


def table(title, cells):
    """From cells by the row's name and the task."""
    names, tasks = (list(dict.fromkeys(keys)) for keys in zip(*cells, strict=True))
    rows = [[name, *(cells.get((name, task), "") for task in tasks)] for name in names]
    rows = [[title, *tasks], ["---"] * (len(tasks) + 1), *rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


if __name__ == "__main__":
    main()
