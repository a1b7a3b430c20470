import compileall
import gc
import os
import signal
import sys
from pathlib import Path

import pytest
from groups import group_by_family
from hypothesis import HealthCheck, settings

# Test workers run side by side, one to a core.
for variable in ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(variable, "1")

# Collecting garbage at the usual pace takes a tenth of the time, among so many loaded objects.
gc.set_threshold(50_000)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_configure(config):
    """Under PYTHONDONTWRITEBYTECODE, each of many hundred stages would compile rlyard again."""
    if not hasattr(config, "workerinput"):
        compileall.compile_dir(config.rootpath / "src", quiet=2)


@pytest.hookimpl(tryfirst=True)  # before xdist reads the groups
def pytest_collection_modifyitems(items):
    group_by_family(items)


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(autouse=True)
def _exact_small_floats():
    """A job turns subnormal floats off for its whole process, and Hypothesis needs them."""
    if torch := sys.modules.get("torch"):
        torch.set_flush_denormal(False)


@pytest.fixture(autouse=True)
def _ctrl_c_raises():
    """CP-SAT leaves Ctrl-C fatal, and a run in the background ignores it."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


def _data_folder(name):
    if "RLYARD_TEST_DATA" not in os.environ:
        pytest.skip(f"set RLYARD_TEST_DATA to a folder that holds {name}/")
    return Path(os.environ["RLYARD_TEST_DATA"]).resolve() / name


@pytest.fixture(scope="session")
def tsplib():
    """The folder of TSPLIB files, with optima.csv and the optimal tours."""
    return _data_folder("tsplib")


@pytest.fixture(scope="session")
def express():
    """The folder of ExPRESS graphs, with optima.csv and optima_latency.csv."""
    return _data_folder("express")


@pytest.fixture
def solve_command(monkeypatch, capsys, tmp_path):
    """Runs `rlyard solve FAMILY ...` in this process, in the test's own folder."""
    from rlyard import cli  # after the limits on threads are set

    monkeypatch.chdir(tmp_path)

    def run(*arguments, code=0):
        monkeypatch.setattr(sys, "argv", ["rlyard", "solve", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        output = capsys.readouterr()
        assert stop.value.code == code, output.err
        return output

    return run
