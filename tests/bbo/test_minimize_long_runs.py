"""minimize's workers, errors and checkpoints: evaluations are never lost."""

import json
import multiprocessing
import os
import shutil
import signal
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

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
RELEASED = Path(__file__).parents[1] / "released/bcbc62e/minimize"
CHECKED = 3  # recorded points that a resume evaluates again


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
    assert len(counter.costs) == 120 - 45 + CHECKED
    assert len(lines(options["checkpoint"])) == 120


def test_a_finished_run_is_only_checked_even_with_no_seed(tmp_path):
    options = {"budget": 50, "checkpoint": tmp_path / "run.jsonl", "seed": None}
    first, again = Counter(), Counter()
    results = [summary(rlyard.minimize(counter, CUBE, **options)) for counter in (first, again)]
    assert results[0] == results[1] and len(again.costs) == CHECKED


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


def test_a_change_outside_the_functions_code_is_refused(tmp_path):
    def fit(x):
        return np.sum((x - np.loadtxt(data)) ** 2)

    (data := tmp_path / "observed.txt").write_text("1 1 1")
    options = {"budget": 30, "checkpoint": tmp_path / "run.jsonl"}
    rlyard.minimize(fit, CUBE, **options)
    data.write_text("1 1 1.001")
    with pytest.raises(ValueError, match="not the same fun"):
        rlyard.minimize(fit, CUBE, **options)


def noisy(size, shift=0):
    rng = np.random.default_rng([round(shift), round(size * 1e6)])
    return lambda x: x @ x + shift + size * rng.normal()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (noisy(1e-6), noisy(1e-6, 1e-3)),
        (noisy(1), noisy(1, 50)),
        (lambda x: x.summ(), sum),
        (sum, lambda x: x.summ()),
        (lambda x: x @ x + 1e3 * (x[0] > 2), lambda x: x @ x),
    ],
    ids=["slightly noisy", "very noisy", "mended", "broken", "penalty lifted"],
)
def test_a_change_is_seen_through_noise_and_failures_and_far_from_the_best(tmp_path, before, after):
    options = {"budget": 100, "method": "de", "on_error": "skip", "checkpoint": tmp_path / "run"}
    rlyard.minimize(before, CUBE, **options)
    with pytest.raises(ValueError, match="not the same fun"):
        rlyard.minimize(after, CUBE, **options)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda cost, rng: cost + rng.normal(),
        lambda cost, rng: cost * rng.lognormal(),
        lambda cost, rng: cost + rng.normal(0, 0.1) + 100 * (rng.random() < 0.01),
        lambda cost, rng: rng.poisson(cost + 5),
        lambda cost, rng: cost if rng.random() < 0.7 else np.nan,
    ],
    ids=["added", "multiplied", "hiccups", "counted", "unreliable"],
)
def test_an_unchanged_noisy_function_resumes(tmp_path, spoil):
    def fun(x):
        return spoil(x @ x, rng)

    rng = np.random.default_rng(0)
    for seed in range(10):
        options = {"budget": 200, "method": "de", "seed": seed, "checkpoint": tmp_path / str(seed)}
        first = rlyard.minimize(fun, CUBE, **options)
        with warnings.catch_warnings(action="ignore"):
            assert summary(rlyard.minimize(fun, CUBE, **options)) == summary(first)


def test_other_rounding_is_no_change(tmp_path):
    options = {"budget": 300, "checkpoint": tmp_path / "run.jsonl"}
    first = rlyard.minimize(lambda x: x @ x, CUBE, **options)
    again = rlyard.minimize(lambda x: np.float32(x @ x) + 1e-16, CUBE, **options)
    assert again.fun == first.fun < 1e-16


def test_the_check_of_the_function_runs_on_the_workers(tmp_path):
    def elsewhere(function, points):
        sent.extend(points)
        return map(function, points)

    sent, options = [], {"budget": 9, "checkpoint": tmp_path / "run.jsonl"}
    rlyard.minimize(rosen, CUBE, **options)
    rlyard.minimize(rosen, CUBE, workers=elsewhere, **options)
    assert len(sent) == CHECKED


RELEASED_METHODS = "cma_then_shade cma_es l_shade shade de pso dms_pso random_search portfolio"
RELEASED_METHODS += " rlde_afl gleet_pso gleet_dms_pso"
RELEASED_CALLS = {name: {"method": name} for name in RELEASED_METHODS.split()} | {
    "mixed": MIXED,
    "mixed_de": MIXED | {"method": "de"},
    "no_seed": {"seed": None},
    "generator": {},
    "weights": {"weights": RELEASED / "portfolio.safetensors"},
}


@pytest.mark.parametrize("name", RELEASED_CALLS)
def test_a_released_checkpoint_resumes_twice_with_no_evaluation_lost_or_repeated(tmp_path, name):
    def resume(fun):
        options = RELEASED_CALLS[name] | {"budget": 80, "checkpoint": path}
        if name == "generator":
            options["seed"] = np.random.Generator(np.random.MT19937(1))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*proposes other points")
            return rlyard.minimize(fun, CUBE, **options)

    path = Path(shutil.copy(RELEASED / f"{name}.jsonl", tmp_path))
    stored, last = lines(path), Counter()
    with pytest.raises(KeyboardInterrupt) as caught:
        resume(Counter(CHECKED + 5, press_ctrl_c))
    assert caught.value.result.nfev == len(stored) + 5 == 30
    result = resume(last)
    assert len(last.costs) == CHECKED + 80 - 30 and lines(path)[:25] == stored
    assert (result.nfev, result.fun) == (80, min(line["fun"] for line in lines(path)))
    if name != "rlde_afl":  # which at times proposes a parent again, in an unbroken run too
        assert len({tuple(line["x"]) for line in lines(path)}) == 80


def test_a_checkpoint_saved_by_a_windows_editor_resumes(tmp_path):
    path, again = tmp_path / "run.jsonl", Counter()
    first = rlyard.minimize(Counter(), CUBE, budget=9, checkpoint=path)
    path.write_text(path.read_text() + "\n", encoding="utf-8-sig", newline="\r\n")
    assert rlyard.minimize(again, CUBE, budget=9, checkpoint=path).fun == first.fun
    assert len(again.costs) == CHECKED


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


def test_a_map_may_answer_in_any_order():
    def backwards(function, points):  # as a pool's imap_unordered may
        return map(function, reversed(points))

    options = {"budget": 60, "method": "de"}
    alone = summary(rlyard.minimize(rosen, CUBE, **options))
    assert summary(rlyard.minimize(rosen, CUBE, workers=backwards, **options)) == alone


def test_ctrl_c_before_the_first_evaluation_has_a_result_too():
    slow_to_start = {"type": "ineq", "fun": lambda x: press_ctrl_c()}
    with pytest.raises(KeyboardInterrupt) as caught:
        rlyard.minimize(rosen, CUBE, budget=9, constraints=slow_to_start)
    assert caught.value.result is None
