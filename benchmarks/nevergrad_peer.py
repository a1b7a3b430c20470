"""Nevergrad's side of minimize.py. Its argument lists the cases, and it prints a line for each."""

import json
import sys
import warnings

import nevergrad
import numpy as np
from minimize_problems import Case, run_case


def ngopt(fun, bounds, budget, seed):
    np.random.seed(seed)
    space = nevergrad.p.Array(init=bounds.mean(1), lower=bounds[:, 0], upper=bounds[:, 1])
    space.random_state = np.random.RandomState(seed)
    optimizer = nevergrad.optimizers.NGOpt(space, budget=budget)
    for _ in range(budget):
        candidate = optimizer.ask()
        optimizer.tell(candidate, fun(candidate.value))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for case in json.loads(sys.argv[1]):
        print(json.dumps(run_case(ngopt, Case(*case))), flush=True)
