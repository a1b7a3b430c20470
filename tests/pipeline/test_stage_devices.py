"""A method gets the same kind of device from Snakemake, from DVC and from rlyard.Study."""

import os
import re

import pytest
import torch
from pretend_gpu import pretend_gpu
from toy import AGENT, set_agent, under_both_tools

import rlyard
from rlyard.study.params.stage_files import GENERATED_LINE

pytestmark = pytest.mark.slow
BASELINE, STAGES = "families/bandit/first_arm.py", "workflow/bandit/dvc.yaml"
TELLING = """
import os
silent = {step}

def {step}(settings, job):
    print(job.name, "is given", repr({what}), flush=True)
    return silent(settings, job)
"""


def make_them_tell(study, what):
    for file in (AGENT, "families/bandit/averager.py"):
        study.append(file, TELLING.format(step="train", what=what))
    study.append(BASELINE, TELLING.format(step="solver", what=what))
    study.append(AGENT, "\ndef network():\n    import torch\n")


@pytest.fixture
def cuda_torch(tmp_path):
    """The variable that puts a torch built with CUDA first. It would fail if it were imported."""
    (folder := tmp_path / "site/torch").mkdir(parents=True)
    (folder / "__init__.py").write_text("raise SystemExit('torch was imported')")
    (folder / "version.py").write_text("cuda: Optional[str] = '12.8'\n")
    return {"PYTHONPATH": os.pathsep.join([str(folder.parent), os.environ.get("PYTHONPATH", "")])}


def turn_the_marks_round(study):
    study.replace(STAGES, GENERATED_LINE, "")
    study.replace(STAGES, "{priority: 2, gpu: 1,", "{priority: 2, gpu: 0,")
    study.replace(STAGES, "{priority: 1,", "{priority: 1, gpu: 1,")


def told(output):
    return dict(re.findall(r"(\w+) is given '(.*)'", output))


@under_both_tools
def test_only_stages_that_would_use_a_gpu_see_one(study, tool, cuda_torch):
    make_them_tell(study, "os.environ['CUDA_VISIBLE_DEVICES']")
    seen = told(study.run(*tool, fresh=True, CUDA_VISIBLE_DEVICES="5", **cuda_torch))
    assert seen == {"gradient": "5", "averager": "", "first_arm": ""}


def test_dvc_follows_the_marks_in_a_users_own_stage_file(study):
    make_them_tell(study, "os.environ['CUDA_VISIBLE_DEVICES']")
    turn_the_marks_round(study)
    stages = [f"{STAGES}:{name}" for name in ("train@gradient-0", "baseline@first_arm")]
    seen = told(study.run("dvc", "repro", *stages, CUDA_VISIBLE_DEVICES="5"))
    assert seen == {"gradient": "", "first_arm": "5"}


def test_so_does_a_notebook_and_torch_is_left_as_it_was(study, capsys, monkeypatch):
    make_them_tell(study, "job.device")
    monkeypatch.setattr("rlyard.study.work.devices.torch_has_cuda", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda: "pretend")

    def devices():
        notebook = rlyard.Study(study.path)
        with pretend_gpu():
            for agent in ("averager", "gradient"):
                notebook.train("bandit", agent)
            notebook.evaluate("bandit", "first_arm")
        assert not torch.are_deterministic_algorithms_enabled()
        return told(capsys.readouterr().out)

    assert devices() == {"gradient": "cuda", "averager": "cpu", "first_arm": "cpu"}
    turn_the_marks_round(study)
    assert devices() == {"gradient": "cpu", "averager": "cpu", "first_arm": "cuda"}


REFUSING_SLURM = {
    "sbatch": 'echo "$*" >> "$(dirname "$0")/calls"; echo "sbatch: error: no" >&2; exit 1',
    "sinfo": """case "$*" in
        *%G*) printf 'main* (null) up\\nlab (null) up\\ncards gpu:4 up\\n' ;;
        *) echo 'main*' ;;
    esac""",
    "scontrol": "echo MinJobAge = 300 sec; echo MaxArraySize = 1001",
    **dict.fromkeys(["squeue", "scancel"], "true"),
    **dict.fromkeys(["sacct", "sacctmgr", "sshare"], "exit 1"),
}


def test_slurm_is_asked_for_a_gpu_where_it_has_one_and_a_refusal_marks_the_report(study, tmp_path):
    (tools := tmp_path / "slurm").mkdir()
    for name, script in REFUSING_SLURM.items():
        (tools / name).write_text(f"#!/bin/sh\n{script}\n")
        (tools / name).chmod(0o755)
    make_them_tell(study, "'an edit'")
    set_agent(study, on_gpu=True)
    study.run(
        *("snakemake", "--profile", "profiles/slurm", "--default-resources", "slurm_partition=lab"),
        *("--slurm-init-seconds-before-status-checks", 1, "--seconds-between-status-checks", 1),
        fails=True,
        fresh=True,
        PATH=os.pathsep.join([str(tools), os.environ["PATH"]]),
    )
    asked = {
        re.search(r"rule_bandit_(\S+?)/", call)[1]: re.findall(r" (-p \w+|--gpus=\d)", call)
        for call in (tools / "calls").read_text().splitlines()
    }
    assert asked == {
        "train_gradient-0": ["-p cards", "--gpus=1"],
        "train_averager-0": ["-p lab"],
        "baseline_first_arm": ["-p lab"],
    }
    assert "refused, cancelled or lost its job" in (study / "results/report.html").read_text()
