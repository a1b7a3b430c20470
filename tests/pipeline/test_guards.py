"""Bad params, and edits in the middle of a run."""

import fcntl

import pytest
from safetensors.numpy import load_file
from toy import AGENT, WEIGHTS, under_both_tools

pytestmark = pytest.mark.slow
TRAIN = "workflow/bandit/dvc.yaml:train@gradient-0"

# Appended to an agent, to stand in for a person who saves a file at an awkward moment.
MEDDLER = """
import atexit, os, pathlib
honest_train = train

def meddle():
    if pathlib.Path(".work/meddle").exists():
        os.rename(".work/meddle", pathlib.Path(".work/target").read_text())

def train(settings, job):
    {when}
    return honest_train(settings, job) | {{"rate": np.array([settings.learning_rate])}}
"""


def add_meddler(study, when, file="params.yaml", old="rate: 0.2", new="rate: 0.01"):
    study.append(AGENT, MEDDLER.format(when=when))
    study.write(".work/meddle", (study / file).read_text().replace(old, new))
    study.write(".work/target", file)


@under_both_tools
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
    assert "have changed since `resolve` ran" in study.run("snakemake", fails=True)
    study.run("snakemake", WEIGHTS)
    assert load_file(study / WEIGHTS)["rate"] == 0.01


def test_source_edited_during_training_fails_the_stage(study):
    add_meddler(study, "meddle()", AGENT, "pull % 20", "pull % 10")
    output = study.run("snakemake", WEIGHTS, fails=True)
    assert "families/bandit/gradient.py changed while this stage ran" in output


def test_a_single_stage_does_not_see_an_edit_and_refuses_to_be_forced_past_one(study):
    study.append(AGENT, "EDITED = True\n")
    assert study.recomputed("dvc", "repro", "--single-item", TRAIN) == set()
    output = study.run("dvc", "repro", "--single-item", "--force", TRAIN, fails=True)
    assert "have changed since `resolve` ran" in output and "done in" not in output
    assert study.recomputed("dvc", "repro", TRAIN) == {"train bandit gradient 0"}


@under_both_tools
def test_a_misspelt_curve_stops_the_first_cell_and_a_bad_date_is_one_message(study, tool):
    with study.editing() as params:
        params["bandit"]["search"].update(agents=["gradient"], curve="payuot")
    output = study.run(*tool, fails=True)
    assert "bandit.search.curve: gradient records payout, not payuot" in output
    assert "Traceback" not in output and "done in" not in output

    study.replace("params.yaml", "pulls: 400", "pulls: 2024-13-45")
    output = study.run(*tool, fails=True)
    assert "month must be in 1..12" in output and "Traceback" not in output
    if tool == ("snakemake",):  # DVC reads the file before any code of ours does
        assert output.count("\n") <= 2 and "params.yaml, line " in output


def test_a_study_with_no_search_block_runs_and_one_can_be_added(study):
    with study.editing() as params:
        search = params["bandit"].pop("search")
    assert study.recomputed("snakemake") == {"figures bandit", "report"}
    assert study.recomputed("dvc", "repro") == set()

    search["agents"], search["columns"]["values"] = ["gradient"], [100]
    with study.editing() as params:
        params["bandit"]["search"] = search
    assert "has new stages, which DVC has not loaded" in study.run("dvc", "repro", fails=True)
    cells = {f"cell bandit gradient {rate} 100 0" for rate in (0.02, 0.2)}
    ran = study.recomputed("dvc", "repro")
    assert ran == cells | {"rank bandit gradient", "figures bandit", "report"}


def test_a_second_live_run_is_refused_but_a_dry_run_is_not(study):
    with (study / ".work/running").open("w") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        assert "another snakemake or dvc is running" in study.run("snakemake", fails=True)
        assert study.scheduled() == set()


def test_the_scheduler_sleeps_while_jobs_wait_for_a_core(study):
    output = study.run("snakemake", "--forceall", "--cores", "1", "--verbose")
    assert 0 < output.count("Resources before job selection") <= output.count("Finished jobid") + 1
