"""minimize's workers, errors and checkpoints: evaluations are never lost."""

import json
import multiprocessing
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.optimize import LinearConstraint, rosen

import rlyard

# Other tests leave threads behind, of which Python warns at a fork.
pytestmark = pytest.mark.filterwarnings("error", "ignore:.*fork:DeprecationWarning")
CUBE = [(-5, 5)] * 3
MIXED = {
    "integrality": [0, 0, 1],
    "constraints": LinearConstraint([1, 1, 1], ub=2),
    "x0": [0, 1, 0],
}


class Counter:
    """Rosenbrock's function. It calls `then` in place of evaluation number `stop`."""

    def __init__(self, stop=None, then=None):
        self.costs, self.stop, self.then = [], stop, then

    def __call__(self, x):
        if len(self.costs) == self.stop:
            self.then()
        self.costs.append(rosen(x))
        return self.costs[-1]


def press_ctrl_c():
    raise KeyboardInterrupt


def kill_this_process():
    os.kill(os.getpid(), signal.SIGKILL)


def fragile(x):
    if x[0] > 2:
        raise ArithmeticError("diverged")
    return rosen(x)


def deadly(x):
    return os._exit(7) if x[0] > 4 else rosen(x)


def summary(result):
    return result.x.tolist(), result.fun, result.nfev, result.status, result.message


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()[1:]]


@pytest.mark.parametrize("options", [{}, MIXED, {"target": 50, "method": "cma_es"}])
def test_workers_change_nothing(options):
    options = options | {"budget": 150, "on_error": "skip"}
    alone = summary(rlyard.minimize(fragile, CUBE, **options))
    with ThreadPoolExecutor(2) as pool:
        for workers in (2, map, pool.map):
            assert summary(rlyard.minimize(fragile, CUBE, workers=workers, **options)) == alone
    assert not multiprocessing.active_children()


@pytest.mark.skipif(multiprocessing.get_all_start_methods()[0] != "fork", reason="shares a lock")
def test_workers_evaluate_side_by_side():
    both = multiprocessing.Barrier(2, timeout=30)
    assert rlyard.minimize(lambda x: both.wait(), CUBE, budget=4, method="de", workers=2).nfev == 4


def test_a_worker_that_dies_is_a_failed_evaluation():
    options = {"budget": 30, "method": "random_search", "workers": 2}
    result = rlyard.minimize(deadly, CUBE, on_error="skip", **options)
    assert result.nfev == 30 and result.x[0] <= 4 and "exit code 7" in result.message
    with pytest.raises(RuntimeError, match="exit code 7"):
        rlyard.minimize(deadly, CUBE, **options)


def test_skipped_errors_are_counted_and_named():
    result = rlyard.minimize(fragile, CUBE, budget=1000, on_error="skip", x0=[3, 3, 3])
    assert result.success and result.x == pytest.approx([1, 1, 1], abs=1e-3)
    assert "of 1000 evaluations raised" in result.message and "diverged" in result.message
    hopeless = rlyard.minimize(fragile, [(3, 4)] * 2, budget=9, on_error="skip")
    assert not hopeless.success and "9 of 9" in hopeless.message


@pytest.mark.parametrize("workers", [1, 2, map])
def test_an_error_carries_the_best_point(workers):
    with pytest.raises(ArithmeticError, match="diverged") as caught:
        rlyard.minimize(fragile, CUBE, budget=200, method="de", x0=[1, 1, 1], workers=workers)
    assert caught.value.result.fun == 0 and not caught.value.result.success


def test_ctrl_c_is_never_skipped_and_leaves_the_best_point():
    counter = Counter(37, press_ctrl_c)
    with pytest.raises(KeyboardInterrupt) as caught:
        rlyard.minimize(counter, CUBE, budget=200, on_error="skip")
    result = caught.value.result
    assert (result.nfev, result.fun) == (37, min(counter.costs))
    assert str(result.x.tolist()) in caught.value.__notes__[0]


@pytest.mark.parametrize("options", [{}, MIXED, {"method": "cma_then_shade"}])
def test_a_killed_run_resumes_to_the_same_result(tmp_path, options):
    whole = rlyard.minimize(rosen, CUBE, budget=120, **options)
    options = options | {"budget": 120, "checkpoint": tmp_path / "run.jsonl"}
    doomed = Counter(45, kill_this_process)
    child = multiprocessing.get_context("fork").Process(
        target=rlyard.minimize, args=(doomed, CUBE), kwargs=options
    )
    child.start()
    child.join()
    assert child.exitcode == -signal.SIGKILL and len(lines(options["checkpoint"])) == 45
    with options["checkpoint"].open("a") as file:
        file.write('{"n": 45, "fu')
    counter = Counter()
    assert summary(rlyard.minimize(counter, CUBE, **options)) == summary(whole)
    assert len(counter.costs) == 120 - 45 + 1  # one confirms that the function is the same
    assert len(lines(options["checkpoint"])) == 120


def test_the_same_function_repeats_no_evaluation_even_with_no_seed(tmp_path):
    options = {"budget": 50, "checkpoint": tmp_path / "run.jsonl", "seed": None}
    first, again = Counter(), Counter()
    results = [summary(rlyard.minimize(counter, CUBE, **options)) for counter in (first, again)]
    assert results[0] == results[1] and not again.costs


def test_ask_and_tell_resumes(tmp_path):
    options = {"budget": 40, "checkpoint": tmp_path / "run.jsonl"}
    while not (minimizer := rlyard.Minimizer(CUBE, **options)).done:
        minimizer.tell(rosen(minimizer.ask().T))
    assert summary(minimizer.result) == summary(rlyard.minimize(rosen, CUBE, budget=40))


@pytest.mark.parametrize(
    "changes",
    [
        {"fun": lambda x: rosen(x) + 1},
        {"bounds": [(-5, 6)] * 3},
        {"seed": 1},
        {"budget": 21},
        {"method": "de"},
        *[{name: value} for name, value in MIXED.items()],
    ],
)
def test_another_problems_checkpoint_is_refused_and_kept(tmp_path, changes):
    call = {"fun": rosen, "bounds": CUBE, "budget": 20, "checkpoint": tmp_path / "run.jsonl"}
    rlyard.minimize(**call)
    before = call["checkpoint"].read_bytes()
    with pytest.raises(ValueError, match=f"not the same {next(iter(changes))}"):
        rlyard.minimize(**call | changes)
    assert call["checkpoint"].read_bytes() == before


def test_a_checkpoint_saved_by_a_windows_editor_resumes(tmp_path):
    path, again = tmp_path / "run.jsonl", Counter()
    first = rlyard.minimize(Counter(), CUBE, budget=9, checkpoint=path)
    path.write_text(path.read_text() + "\n", encoding="utf-8-sig", newline="\r\n")
    assert rlyard.minimize(again, CUBE, budget=9, checkpoint=path).fun == first.fun
    assert not again.costs


def test_a_file_that_is_no_checkpoint_is_kept(tmp_path):
    (path := tmp_path / "data.csv").write_text("a,b\n")
    with pytest.raises(ValueError, match="not a checkpoint"):
        rlyard.minimize(rosen, CUBE, budget=9, checkpoint=path)
    assert path.read_text() == "a,b\n"


@pytest.mark.parametrize("options", [{}, {"integrality": [0, 0, 1]}])
def test_costs_count_even_when_the_method_now_proposes_other_points(tmp_path, options):
    path = tmp_path / "run.jsonl"
    options = options | {"budget": 60, "checkpoint": path}
    with pytest.raises(KeyboardInterrupt):
        rlyard.minimize(Counter(20, press_ctrl_c), CUBE, **options)
    text = path.read_text().splitlines()
    text[9] = json.dumps({"n": 8, "fun": 0.0, "x": [1.0, 1.0, 1.0]})
    path.write_text("\n".join(text) + "\n")
    with pytest.warns(UserWarning, match="starts again from the best"):
        result = rlyard.minimize(rosen, CUBE, **options)
    assert (result.fun, result.nfev, len(lines(path))) == (0, 60, 60)
    assert np.array_equal(result.x, [1, 1, 1])
