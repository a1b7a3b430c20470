"""A user's code and notes are neither misread nor lost."""

import os
import py_compile
import subprocess
import sys
from types import SimpleNamespace

import pytest

from rlyard import control, hls, tsp, vrp
from rlyard.contract import InputError


def test_a_stage_runs_the_source_though_old_bytecode_looks_current(tmp_path):
    (file := tmp_path / "mine.py").write_text("VALUE = 1\n")
    py_compile.compile(file)
    written = file.stat()
    file.write_text("VALUE = 2\n")
    os.utime(file, ns=(written.st_atime_ns, written.st_mtime_ns))
    guard = "from rlyard.study.code.modules import run_own_code_from_source as guard; guard();"
    for start, value in [("", b"1\n"), (guard, b"2\n")]:
        command = [sys.executable, "-c", f"{start}import mine; print(mine.VALUE)"]
        assert subprocess.check_output(command, cwd=tmp_path) == value


@pytest.mark.parametrize(
    "problems",
    [
        tsp.validation_problems,
        vrp.validation_problems,
        hls.validation_problems,
        control.training_tasks,
    ],
)
def test_a_solver_is_not_handed_test_instances_to_validate_on(problems):
    with pytest.raises(InputError, match="only the job that `train` is given"):
        problems(SimpleNamespace(name="mine", data={}))
