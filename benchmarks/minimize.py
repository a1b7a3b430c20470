"""rlyard.minimize on ioh's own BBOB functions, as a user would call it.

Usage: python benchmarks/minimize.py [METHOD...] [--dimension D] [--budget B] [--instances I...]
"""

import argparse
import time
from statistics import fmean

import ioh
import numpy as np
from scipy.optimize import OptimizeResult

import rlyard
from rlyard.families.bbo.solving.methods import METHODS
from rlyard.families.bbo.targets import FINAL_TARGET, TARGETS


def targets_reached(method: str, number: int, instance: int, dimension: int, budget: int) -> float:
    problem = ioh.get_problem(number, instance, dimension)

    def is_solved(intermediate_result: OptimizeResult) -> bool:
        return intermediate_result.fun - problem.optimum.y <= FINAL_TARGET

    result = rlyard.minimize(
        lambda points: problem(points.T),
        problem.bounds,
        budget=budget,
        method=method,
        seed=100 * instance + number,
        vectorized=True,
        callback=is_solved,
    )
    return float(np.mean(result.fun - problem.optimum.y <= TARGETS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", default=METHODS)
    parser.add_argument("--dimension", type=int, default=10)
    parser.add_argument("--budget", type=int, default=20_000)
    parser.add_argument("--instances", type=int, nargs="+", default=[1, 2, 3])
    options = parser.parse_args()
    print("| Method | Targets reached | CPU seconds a run |\n|---|---|---|")
    for method in options.methods:
        started = time.process_time()
        scores = [
            targets_reached(method, number, instance, options.dimension, options.budget)
            for number in range(1, 25)
            for instance in options.instances
        ]
        seconds = (time.process_time() - started) / len(scores)
        print(f"| `{method}` | {fmean(scores):.3f} | {seconds:.2f} |", flush=True)


if __name__ == "__main__":
    main()
