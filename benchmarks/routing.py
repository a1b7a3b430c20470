"""Routing beside PyVRP and HGS: python benchmarks/routing.py FOLDER --peer-python PYTHON

FOLDER holds CVRPLIB's .vrp and .sol files. Every solver gets the same CPU time on one thread, with
seed 0, and our checker scores its routes. This takes about 22 minutes, or an hour with --every 1,
and writes benchmarks/results/routing.md and routing.csv.
"""

import argparse
import json
import os
import resource
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import pandas as pd

from rlyard.families.vrp.files.reading import read_instance
from rlyard.families.vrp.files.solution import read_solution
from rlyard.families.vrp.problem.checker import check
from rlyard.families.vrp.search.run import compile_search, search
from rlyard.families.vrp.solving.searches import METHODS, policy_of

HERE = Path(__file__).resolve().parent


class Suite(NamedTuple):
    title: str
    files: list[Path]
    seconds: float
    solvers: tuple[str, ...]


def suites(folder, every):
    x = sorted(folder.glob("X-n*.vrp"), key=lambda file: int(file.stem.split("-")[1][1:]))
    minute = x[len(x) // 4 :: max(len(x) // 2, 1)]  # a smaller and a larger one
    timed = sorted(folder.glob("[CR]*_10_*.vrp"))
    if every > 1:  # one of each class, with tight and with loose windows in turn
        timed = [file for at, file in enumerate(timed) if at % 4 in (1, 2)]
    return [
        Suite("X", x, 2, ("learned", "rule", "PyVRP")),
        Suite("X", x[every // 2 :: every], 10, ("learned", "rule", "PyVRP")),
        Suite("Time windows", timed, 10, ("learned", "rule", "PyVRP")),
        Suite("Ghent1", sorted(folder.glob("Ghent1.vrp")), 60, ("learned", "PyVRP")),
        *(Suite(file.stem, [file], 60, ("learned", "PyVRP", "HGS")) for file in minute),
    ]


def solve(solver, file, instance, seconds, peer_python):
    if solver not in METHODS:
        command = [
            peer_python,
            HERE / "routing_peer.py",
            solver,
            file,
            str(seconds),
            instance.rounding,
        ]
        return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    policy, began = policy_of(solver), time.process_time()
    routes = search(instance, policy, seed=0, seconds=seconds, clock=time.process_time).routes
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return {"routes": routes, "seconds": time.process_time() - began, "megabytes": megabytes}


def measure(suite, peer_python):
    for file in suite.files:
        instance = read_instance(file)
        best = check(instance, read_solution(file.with_suffix(".sol")).routes).cost
        for solver in suite.solvers:
            answer = solve(solver, file, instance, suite.seconds, peer_python)
            checked = check(instance, answer.pop("routes"))
            gap = 100 * (checked.cost / best - 1) if checked.feasible else None
            row = {"suite": suite.title, "limit": suite.seconds, "instance": file.stem}
            print(row := row | {"solver": solver, "gap": gap} | answer, flush=True)
            yield row


def report(rows, note):
    lines = [
        "# Routing beside PyVRP and HGS",
        "",
        "Written by `benchmarks/routing.py`; routing.csv has each run. The gap is the mean per cent"
        " above the best known, over the feasible answers. Each solver ran once, on one thread,"
        " with a limit on CPU time that includes its set-up, but not reading or compiling. Memory"
        f" is the process's peak so far. {note}".rstrip(),
        "",
        "| Instances | Count | Limit (s) | Solver | Gap (%) | Infeasible | Longest run (s) | MB |",
        "|---|---|---|---|---|---|---|---|",
    ]
    for (title, limit, solver), runs in rows.groupby(["suite", "limit", "solver"], sort=False):
        name = f"rlyard, {solver}" if solver in METHODS else solver
        lines.append(
            f"| {title} | {len(runs)} | {limit:g} | {name} | {runs.gap.mean():.2f}"
            f" | {runs.gap.isna().sum()} | {runs.seconds.max():.2f} | {runs.megabytes.max():.0f} |"
        )
    lines += ["", "What learning adds, as the learned policy's gap less the hand rule's:", ""]
    gaps = rows.pivot(index=["suite", "limit", "instance"], columns="solver", values="gap")
    for (title, limit), gain in (gaps.learned - gaps.rule).dropna().groupby(["suite", "limit"]):
        lines.append(
            f"- {title} at {limit:g} s: {gain.mean():+.2f}, standard error {gain.sem():.2f}"
        )
    return "\n".join([*lines, ""])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--peer-python", required=True, help="with pyvrp-requirements.txt installed"
    )
    parser.add_argument(
        "--every", type=int, default=6, help="at 10 s, every nth X instance by size"
    )
    parser.add_argument("--note", default="", help="a sentence for the page, about the machine")
    options = parser.parse_args()
    compile_search()
    (results := HERE / "results").mkdir(exist_ok=True)
    rows = []
    for suite in suites(options.folder, options.every):
        rows += measure(suite, options.peer_python)
        table = pd.DataFrame(rows).astype({"gap": float})
        table.round(3).to_csv(results / "routing.csv", index=False)
        (results / "routing.md").write_text(report(table, options.note))


if __name__ == "__main__":
    main()
