"""Bad params, and edits in the middle of a run."""

import fcntl
import shutil

import pytest
from safetensors.numpy import load_file

WEIGHTS = "results/bandit/agents/gradient/0/weights.safetensors"
TRAIN = "workflow/bandit/dvc.yaml:train@gradient-0"

# Appended to an agent, to stand in for a person who saves a file at an awkward moment.
MEDDLER = """
import atexit, pathlib
honest_train = train

def meddle():
    if pathlib.Path("meddle").exists():
        pathlib.Path("meddle").unlink()
        path = pathlib.Path({file!r})
        path.write_text(path.read_text().replace({old!r}, {new!r}))

def train(settings, job):
    {when}
    return honest_train(settings, job) | {{"rate": np.array([settings.learning_rate])}}
"""


def add_meddler(study, when, file="params.yaml", old="rate: 0.2", new="rate: 0.01"):
    study.append("families/bandit/gradient.py", MEDDLER.format(**locals()))
    (study / "meddle").touch()


@pytest.mark.parametrize("tool", [("snakemake",), ("dvc", "repro")])
def test_a_misspelt_key_stops_the_run_before_any_training(study, tool):
    with study.editing() as params:
        params["bandit"]["agents"]["averager"]["pulls"] = 50
        params["bandit"]["agents"]["gradient"]["learning_rte"] = 0.1
    output = study.run(*tool, fails=True)
    assert "bandit.agents.gradient.learning_rte: unknown key; did you mean learning_rate?" in output
    assert "Traceback" not in output and "done in" not in output


@pytest.mark.parametrize("tool", [("snakemake", WEIGHTS), ("dvc", "repro", TRAIN)])
def test_params_edited_during_training_fail_the_stage(study, tool):
    add_meddler(study, "meddle()")
    output = study.run(*tool, fails=True)
    assert "params.yaml: bandit.agents.gradient changed while this stage ran" in output
    study.run(*tool)
    assert load_file(study / WEIGHTS)["rate"] == 0.01


def test_params_edited_after_the_stage_but_before_dvc_records_it(study):
    add_meddler(study, "atexit.register(meddle)")
    assert "bandit.agents.gradient has changed since" in study.run("snakemake", fails=True)
    study.run("snakemake", WEIGHTS)
    assert load_file(study / WEIGHTS)["rate"] == 0.01


def test_source_edited_during_training_fails_the_stage(study):
    add_meddler(study, "meddle()", "families/bandit/gradient.py", "REINFORCE", "Policy gradient")
    output = study.run("snakemake", WEIGHTS, fails=True)
    assert "families/bandit/gradient.py changed while this stage ran" in output


def test_init_from_is_used_and_replacing_that_file_makes_the_agent_stale(study):
    shutil.copyfile(study / "results/bandit/agents/averager/0/weights.safetensors", study / "start")
    original = (study / WEIGHTS).read_bytes()
    with study.editing() as params:
        params["bandit"]["agents"]["gradient"].update(init_from="start", pulls=0)

    for _ in range(2):
        study.run("snakemake", WEIGHTS)
        trained, start = load_file(study / WEIGHTS), load_file(study / "start")
        assert (trained["preferences"] == start["preferences"]).all()
        (study / "start").write_bytes(original)


def test_a_second_live_run_is_refused_but_a_dry_run_is_not(study):
    with (study / ".work/running").open("w") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        assert "another snakemake or dvc is running" in study.run("snakemake", fails=True)
        assert study.scheduled() == set()


def test_the_scheduler_sleeps_while_jobs_wait_for_a_core(study):
    output = study.run("snakemake", "--forceall", "--cores", "1", "--verbose")
    assert 0 < output.count("Resources before job selection") <= output.count("Finished jobid") + 1
