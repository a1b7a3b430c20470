"""rlyard.minimize beside SciPy, pycma and Nevergrad, at equal evaluations counted from outside.

It takes about ten CPU minutes, and writes benchmarks/results/minimize.md.
"""

import argparse
import json
import os
import subprocess
import time
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import cma
import numpy as np
from minimize_formulae import APPLIED, SMOOTH
from minimize_problems import Case, run_case
from scipy import optimize
from threadpoolctl import threadpool_limits

import rlyard

HERE = Path(__file__).parent
RUNS = HERE.parent / ".work/minimize-runs.jsonl"
ONE_OF_EACH_GROUP = (3, 8, 13, 18, 23)  # of BBOB's five groups


def ours(method: str | None, fun: Any, bounds: np.ndarray, budget: int, seed: int) -> None:
    rlyard.minimize(fun, bounds, budget=budget, method=method, seed=seed)


def dual_annealing(fun: Any, bounds: np.ndarray, budget: int, seed: int) -> None:
    optimize.dual_annealing(fun, bounds, maxfun=budget, maxiter=budget, rng=seed)


def differential_evolution(fun: Any, bounds: np.ndarray, budget: int, seed: int) -> None:
    """Its closing L-BFGS-B gets a fifth of the budget, and at least 30 gradients."""
    polish = max(budget // 5, 30 * (len(bounds) + 1))
    generations = max(0, (budget - polish) // (15 * len(bounds)) - 1)
    optimize.differential_evolution(fun, bounds, maxiter=generations, rng=seed)


def pycma(fun: Any, bounds: np.ndarray, budget: int, seed: int) -> None:
    lower, width = bounds[:, 0], bounds[:, 1] - bounds[:, 0]
    start = partial(np.random.default_rng(seed).uniform, 0.1, 0.9, len(bounds))
    options = {"bounds": [0, 1], "seed": seed, "verbose": -9}
    cma.fmin2(lambda x: fun(lower + width * x), start, 0.2, options, restarts=9)


METHODS = {
    "default": partial(ours, None),
    "cma_then_shade": partial(ours, "cma_then_shade"),
    "dual_annealing": dual_annealing,
    "differential_evolution": differential_evolution,
    "pycma": pycma,
}


def bbob(dimension: int, budget: int, instances: int, functions: Any = range(1, 25)) -> list[Case]:
    return [
        Case("bbob", f"f{number}", dimension, budget, instance)
        for number in functions
        for instance in range(1, instances + 1)
    ]


def smooth(seeds: int) -> list[Case]:
    return [
        Case("smooth", name, len(bounds), budget, seed)
        for name, (budget, _, bounds) in SMOOTH.items()
        for seed in range(1, seeds + 1)
    ]


def suites(full: bool) -> dict[str, tuple[list[str], list[Case]]]:
    """The methods and the cases of each row of the tables."""
    each, repeats = (2000, range(1, 6)) if full else (500, [1])
    cec = [Case("cec", f"cec{n}", 10, 10 * each, i) for n in range(1, 11) for i in repeats]
    applied = [
        Case("applied", name, len(bounds), each * len(bounds), seed)
        for name, (_, bounds) in APPLIED.items()
        for seed in repeats
    ]
    some = ", ".join(f"f{number}" for number in ONE_OF_EACH_GROUP)
    most, everyone = list(METHODS), [*METHODS, "NGOpt"]
    rows = {
        "Smooth, 200 to 500": (most, smooth(25 if full else 7)),
        "BBOB 10-D, 1,000": (most, bbob(10, 1000, 5 if full else 2)),
        "BBOB 10-D, 20,000": (most, bbob(10, 20_000, len(repeats))),
        "BBOB 20-D, 40,000": (most if full else ["default"], bbob(20, 40_000, len(repeats))),
        f"BBOB 20-D, 40,000: {some}": (most, bbob(20, 40_000, 1, ONE_OF_EACH_GROUP)),
        f"CEC 2021 10-D, {10 * each:,}": (most, cec),
        f"Applied, {each:,} a variable": (most, applied),
        "Smooth, 200 to 500: first seed": (everyone, smooth(1)),
        f"BBOB 10-D, 1,000: {some}": (everyone, bbob(10, 1000, 1, ONE_OF_EACH_GROUP)),
    }
    if full:
        rows[f"BBOB 10-D, 20,000: {some}"] = everyone, bbob(10, 20_000, 1, ONE_OF_EACH_GROUP)
    return rows


def run_method(method: str, cases: list[Case], peer_python: str) -> Iterator[dict[str, Any]]:
    if method != "NGOpt":
        yield from (run_case(METHODS[method], case) for case in cases)
    elif cases:
        command = [peer_python, str(HERE / "nevergrad_peer.py"), json.dumps(cases)]
        one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=one_thread) as peer:
            yield from (json.loads(line) for line in peer.stdout or () if line.startswith(b"{"))
        if peer.returncode:
            raise SystemExit(f"Nevergrad failed with the status {peer.returncode}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-python", default=".venv-nevergrad/bin/python")
    parser.add_argument("--full", action="store_true", help="more of everything: about 2 hours")
    parser.add_argument("--resume", action="store_true", help="keep the runs that have finished")
    parser.add_argument("--only", nargs="+", choices=[*METHODS, "NGOpt"], help="and write no page")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    threadpool_limits(1)
    rows, sitting = suites(options.full), time.time()
    RUNS.parent.mkdir(exist_ok=True)
    kept = map(json.loads, RUNS.read_text().splitlines() if options.resume else [])
    runs = {(run["method"], Case(*run["case"])): run for run in kept}
    with RUNS.open("a" if options.resume else "w", buffering=1) as file:
        for title, (methods, cases) in rows.items():
            for method in (one for one in methods if one in (options.only or methods)):
                print(f"{title}: {method}", flush=True)
                missing = [case for case in cases if (method, case) not in runs]
                for run in run_method(method, missing, options.peer_python):
                    runs[method, Case(*run["case"])] = run | {"method": method, "sitting": sitting}
                    print(json.dumps(runs[method, Case(*run["case"])]), file=file)


if __name__ == "__main__":
    main()
