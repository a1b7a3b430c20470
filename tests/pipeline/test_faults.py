"""Kills, full disks, NaN losses and GPUs, with real processes."""

import json
import os
import signal

import psutil
import pytest
from safetensors.numpy import load_file
from toy import AGENT, WEIGHTS

pytestmark = pytest.mark.slow
TOOLS = {
    "snakemake": ("snakemake", WEIGHTS),
    "dvc": ("dvc", "repro", "workflow/bandit/dvc.yaml:train@gradient-0"),
}

# Appended to an agent. While the file `fault` exists, it runs at the 50th step.
FAULT = """
import pathlib, resource, signal, time
honest_train = train

def train(settings, job):
    steps = job.resumable
    def faulty(*arguments):
        for step in steps(*arguments):
            if step == 50 and pathlib.Path(".work/fault").exists():
                exec(pathlib.Path(".work/fault").read_text(), globals(), {"job": job})
            yield step
    job.resumable = faulty
    return honest_train(settings, job)
"""
STALL = "pathlib.Path('stalled').touch(); time.sleep(1000)"
FULL_DISK = "resource.setrlimit(resource.RLIMIT_FSIZE, (9, 9))"


def add_fault(study, code):
    study.append(AGENT, FAULT)
    (study / ".work/fault").write_text(code)


def processes_in(study):
    every = psutil.process_iter(["cwd"])
    return [process for process in every if process.info["cwd"] == str(study.path.resolve())]


@pytest.mark.parametrize(
    ("tool", "kill", "sign"),
    [
        ("snakemake", os.kill, signal.SIGKILL),  # its stage is left behind
        ("snakemake", os.killpg, signal.SIGINT),
        ("dvc", os.kill, signal.SIGKILL),  # and so is its shell
    ],
    ids=["kill -9 snakemake", "Ctrl-C", "kill -9 dvc"],
)
def test_the_same_command_resumes_after_a_kill(study, tool, kill, sign):
    unbroken = load_file(study / WEIGHTS)["preferences"].tobytes()  # the file also names its code
    add_fault(study, STALL)
    process = study.start(*TOOLS[tool], RLYARD_CHECKPOINT_SECONDS="0", SHELL="/bin/sh")
    study.wait_for("stalled", process)
    started = processes_in(study)
    assert len(started) >= 3
    kill(process.pid, sign)
    (study / ".work/fault").unlink()
    # Snakemake stays unreaped, which must not pass for alive. DVC's own lock cannot tell.
    if sign == signal.SIGINT or tool == "dvc":
        process.wait()

    output = study.run(*TOOLS[tool])
    assert "resumes from its checkpoint at step 50" in output and output.count("done in") == 1
    assert load_file(study / WEIGHTS)["preferences"].tobytes() == unbroken and process.wait() != 0
    assert not set(started) & set(processes_in(study))


def test_a_stage_whose_scheduler_died_as_it_began_does_nothing(study):
    (dead := study.start("true")).wait()
    before, command = (
        study.repeatable_files(),
        ("sh", "workflow/stage", "train", "bandit", "gradient", 0),
    )
    for environment in ({"RLYARD_SCHEDULED": str(dead.pid)}, {"DVC_STAGE": "train"}):
        output = study.run(*command, fails=True, **environment)
        assert output == "rlyard: the run that started this stage has ended\n"
    assert study.repeatable_files() == before


def test_a_lock_file_that_was_cut_is_mended_and_nothing_is_redone(study):
    lock = study / "workflow/bandit/dvc.lock"
    whole = lock.read_text()
    lock.write_text(whole[: whole.index("md5: ", len(whole) // 2) + 3])
    (study / "dvc.lock").write_text("")
    assert study.recomputed("snakemake") == set() and lock.read_text() == whole


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        (FULL_DISK, "File too large"),
        ("job.record(50, loss=float('nan'))", "loss is NaN at step 50"),
        ("raise SystemExit(0)", "the stage's code called exit(0)"),
    ],
    ids=["full disk", "NaN", "exit"],
)
def test_a_fault_is_named_and_other_jobs_carry_on(study, code, cause):
    add_fault(study, code)
    study.append("families/bandit/averager.py", "EDITED = True\n")
    output = study.run("snakemake", "--keep-going", "--cores", "1", fails=True)
    [line] = {line for line in output.splitlines() if "[train bandit gradient 0] failed: " in line}
    assert cause in line and "Traceback" not in output and not (study / WEIGHTS).exists()
    assert "[evaluate bandit averager 0] done in" in output
    assert (
        "The stage `train bandit gradient 0` failed" in (study / "results/report.html").read_text()
    )
    assert set(study.summary().method) == {"averager", "averager/untrained", "first_arm"}


OVERLAP = """
import os, pathlib, time
honest_train = train

def train(settings, job):
    claim = pathlib.Path("gpu " + os.environ["CUDA_VISIBLE_DEVICES"])
    claim.mkdir()  # fails if another job has the device
    time.sleep(0.7)
    claim.rmdir()
    return honest_train(settings, job)
"""


def test_each_gpu_job_gets_a_device_of_its_own_and_hardware_retrains_nothing(study):
    study.append(AGENT, OVERLAP)
    with study.editing() as params:
        params["bandit"]["seeds"] = [0, 1, 2, 3]
        params["bandit"]["agents"]["gradient"]["on_gpu"] = True
    runs = [f"results/bandit/agents/gradient/{seed}/timings.json" for seed in range(4)]
    study.run("snakemake", *runs, "--cores", "4", CUDA_VISIBLE_DEVICES="5,7")
    facts = [json.loads((study / run).read_text()) for run in runs]
    assert {run["visible_gpus"] for run in facts} == {"5", "7"}
    assert facts[0]["commit"] == study.run("git", "rev-parse", "HEAD").strip()
    assert facts[0]["device"] == "cpu" and "numpy" in facts[0]["versions"]
    with study.editing() as params:
        params["bandit"]["agents"]["gradient"]["on_gpu"] = False
    assert "Nothing to be done" in study.run("snakemake", *runs, CUDA_VISIBLE_DEVICES="")
