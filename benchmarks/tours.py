"""`solve`'s search beside an earlier rlyard at equal CPU time, and on one-way costs.

DATA holds tsplib/ and atsp/, each with optima.csv. EARLIER is the src/ of another checkout.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

import rlyard

TABLE = Path(__file__).parent / "results" / "tours.md"
SECONDS, SMALL_SECONDS, HUGE_SECONDS = 3.0, 0.2, 8.0
HUGE = 100_000
Row = dict[str, Any]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("earlier", type=Path)
    parser.add_argument("--label", default="rlyard 0.1", help="the earlier version's name")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--worker", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    time.monotonic = time.process_time  # so that other jobs on the machine cost neither version
    if options.worker:
        print(json.dumps(list(two_way(options.data, options.seed))))
        return

    now = list(two_way(options.data, options.seed))
    worker = subprocess.run(
        [sys.executable, *sys.argv, "--worker"],
        env=os.environ | {"PYTHONPATH": str(options.earlier)},
        stdout=subprocess.PIPE,
        check=True,
    )
    pairs = list(zip(json.loads(worker.stdout), now, strict=True))
    text = report(pairs, list(one_way(options.data, options.seed)), options.label, options.seed)
    TABLE.parent.mkdir(exist_ok=True)
    TABLE.write_text(text)
    print(text)


def optima(folder: Path) -> dict[str, float]:
    with (folder / "optima.csv").open() as file:
        return {row["name"]: float(row["optimum"]) for row in csv.DictReader(file)}


def two_way(data: Path, seed: int) -> Iterator[Row]:
    """It runs under either version. Files are shuffled, as some list an optimal order."""
    from rlyard.families.tsp.files.folders import read_tsplib_folder
    from rlyard.families.tsp.files.tsplib import Problem
    from rlyard.families.tsp.problem.instance import Instance
    from rlyard.families.tsp.solving.solve import solve_problem
    from rlyard.study.stage.jobs import StageJob

    generator = np.random.default_rng(0)
    cases, _ = read_tsplib_folder(data / "tsplib", StageJob(name="tsplib", out=Path()))
    for case in sorted((c for c in cases if c.reference), key=lambda c: -len(c.instance)):
        instance = case.instance
        size, order = len(instance), generator.permutation(len(instance))
        rows = instance.data[order] if instance.has_coordinates else instance.data[order][:, order]
        problem = Problem(Instance(instance.name, instance.rule, rows), order.tolist())
        seconds = SECONDS if size > 1000 else SMALL_SECONDS
        found = solve_problem(problem, "local_search", None, seconds, seed)
        gap = case.gap(found.length)
        print(f"{instance.name}: {gap:.3f}%", file=sys.stderr)
        yield {"name": instance.name, "size": size, "gap": gap, "seconds": found.seconds}

    uniform = generator.random((HUGE, 2))
    clustered = generator.choice(uniform[:1000], HUGE) + generator.normal(0, 0.003, (HUGE, 2))
    for name, points in (("uniform", uniform), ("clustered", clustered)):
        found = rlyard.solve_tsp(1e6 * points, seconds=HUGE_SECONDS, seed=seed)
        yield {"name": name, "size": HUGE, "length": found.length, "seconds": found.seconds}


def one_way(data: Path, seed: int) -> Iterator[Row]:
    from rlyard.families.tsp.search.routes import find_route

    for name, optimum in optima(data / "atsp").items():
        numbers = (data / "atsp" / f"{name}.atsp").read_text().split("EDGE_WEIGHT_SECTION")[1]
        flat = np.array(numbers.replace("EOF", "").split(), dtype=float)
        size = round(len(flat) ** 0.5)
        order = np.random.default_rng(0).permutation(size)
        costs = flat.reshape(size, size)[order][:, order]
        route = find_route(costs, seconds=SECONDS, seed=seed)
        assert sorted(route.order) == list(range(size))
        gap = 100 * (costs[route.order, np.roll(route.order, -1)].sum() / optimum - 1)
        yield {"name": name, "size": size, "gap": gap, "seconds": route.seconds}


def report(pairs: list[tuple[Row, Row]], asymmetric: list[Row], label: str, seed: int) -> str:
    def compared(name: str, chosen: list[tuple[Row, Row]]) -> str:
        sides = list(zip(*chosen, strict=True))
        gaps = [f"{fmean(row['gap'] for row in side):.3f}" for side in sides]
        seconds = [f"{fmean(row['seconds'] for row in side):.2f}" for side in sides]
        return f"| {name} | {' | '.join(gaps + seconds)} |"

    small = [pair for pair in pairs if pair[0]["size"] <= 1000]
    large = [pair for pair in pairs if pair[0]["size"] > 1000 and "gap" in pair[0]]
    lines = [
        "# Tours and routes\n",
        f"Written by `benchmarks/tours.py`: seed {seed}, one thread, shuffled files. Limits and"
        " seconds are CPU time,\nwithout compiling, on a machine that other jobs shared. A gap is"
        " the per cent above the optimum.\nThe search was tuned on generated instances alone.\n",
        f"## TSPLIB: {SECONDS:g} seconds above 1,000 cities, and {SMALL_SECONDS:g} for the rest\n",
        f"| Instance | Gap, {label} | Gap, now | Seconds, {label} | Seconds, now |",
        "|---|---|---|---|---|",
        *(compared(pair[0]["name"], [pair]) for pair in large),
        compared(f"**Mean of these {len(large)}**", large),
        compared(f"**Mean of {len(small)} with up to 1,000 cities**", small),
        f"\n## {HUGE:,} generated cities, {HUGE_SECONDS:g} seconds\n",
        f"| Cities | Length, as a share of {label}'s | Seconds, {label} | Seconds, now |",
        "|---|---|---|---|",
        *(
            f"| {new['name']} | {new['length'] / old['length']:.4f} |"
            f" {old['seconds']:.1f} | {new['seconds']:.1f} |"
            for old, new in pairs
            if "length" in old
        ),
        f"\n## One-way costs, up to {SECONDS:g} seconds\n",
        "| Instance | Gap | Seconds |\n|---|---|---|",
        *(f"| {row['name']} | {row['gap']:.3f} | {row['seconds']:.2f} |" for row in asymmetric),
        f"| **Mean of these {len(asymmetric)}** | {fmean(r['gap'] for r in asymmetric):.3f} |"
        f" {fmean(r['seconds'] for r in asymmetric):.2f} |",
    ]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    main()
