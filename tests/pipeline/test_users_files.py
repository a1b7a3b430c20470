"""Nothing that a stage did not write is deleted."""

import shutil

import pytest
from toy import AGENT, DVC, READER, WEIGHTS, under_both_tools

pytestmark = pytest.mark.slow


@under_both_tools
def test_a_folder_among_the_outputs_cannot_be_named_and_is_kept(study, tool):
    study.append("families/bandit/generate.py", READER)
    study.write("data/bandit/test/mine/notes.txt", "mine")
    with study.editing() as params:
        params["bandit"]["test_folders"] = {"mine": "data/bandit/test/mine"}
    output = study.run(*tool, fails=True)
    ours = "bandit.test_folders.mine: a run may replace data/bandit/test/mine"
    assert ("both a dependency and an output" if tool == DVC else ours) in output
    assert (study / "data/bandit/test/mine/notes.txt").read_text() == "mine"


@under_both_tools
def test_files_in_output_folders_and_edits_to_results_are_set_aside(study, tool):
    inside = ["data/bandit/test/generated/deep/notes.txt", "results/bandit/figures/mine.png"]
    inside += ["results/bandit/tables/payout.tex", "results/README.md"]
    beside = ["results/bandit/agents/gradient/0/notes.txt", "data/specs/mine.json"]
    for name in inside + beside:
        study.write(name, "mine")
    shutil.copy(study / "results/bandit/figures/cost.png", study / "results/bandit/figures/v1.png")
    output = study.run(*tool)
    assert (study / "set-aside/results/bandit/figures/v1.png").exists()
    for name in inside:
        assert f"it is now set-aside/{name}" in output
    for name in [*beside, *(f"set-aside/{name}" for name in inside)]:
        assert (study / name).read_text() == "mine"


def test_what_was_read_from_a_folder_that_params_no_longer_name_makes_nothing_stale(study):
    study.append("families/bandit/generate.py", READER)
    study.write("mine/a.txt", "mine")
    study.write("data/bandit/train/stray/a.txt", "mine")
    study.run("snakemake", WEIGHTS)
    with study.editing() as params:
        params["bandit"]["train_folders"] = {"former": "mine"}
    assert "read bandit train former" in study.recomputed("snakemake", WEIGHTS)
    with study.editing() as params:
        params["bandit"]["train_folders"] = {}
    assert study.recomputed("snakemake", WEIGHTS) == set()
    assert not (study / "data/bandit/train/former").exists()
    assert (study / "data/bandit/train/stray/a.txt").exists() and (study / "mine/a.txt").exists()


def test_a_file_that_is_saved_while_dvc_trains_is_kept(study):
    saving = "import pathlib; pathlib.Path('results/bandit/tables/mine').write_text('mine')"
    study.append(
        AGENT, f"\nusual = train\n\ndef train(*given):\n    {saving}\n    return usual(*given)\n"
    )
    study.run(*DVC)
    assert (study / "set-aside/results/bandit/tables/mine").read_text() == "mine"


OWN_STAGES = """
stages:
  diary:
    cmd: echo later >> diary.txt && test ! -e fail
    deps: [../params.yaml]
    outs: [{diary.txt: {persist: true}}]
  report:
    cmd: mkdir v1.2 && cp diary.txt v1.2/ && cp diary.txt MODEL
    deps: [diary.txt]
    outs: [MODEL, v1.2]
"""


def test_own_stages_of_any_shape_run_and_keep_what_persists(study):
    study.write("paper/dvc.yaml", OWN_STAGES)
    study.write("paper/diary.txt", "earlier\n")
    study.write("paper/fail", "")
    study.run("snakemake", "paper/MODEL", fails=True)
    (study / "paper/fail").unlink()
    study.run("snakemake", "paper/MODEL")
    assert (study / "paper/v1.2/diary.txt").read_text() == "earlier\nlater\nlater\n"
    assert "Nothing to be done" in study.run("snakemake", "paper/MODEL", "paper/v1.2")


def test_drawing_the_dag_moves_nothing_and_leaves_dvcs_lock_for_nfs_free(study):
    for lock in study.path.glob(".dvc/tmp/*lock"):
        lock.unlink()
    study.write(".dvc/config.local", "[core]\nhardlink_lock = true\n")
    with study.editing() as params:
        params["bandit"]["seeds"] = [1]
    study.run("snakemake", "--dag")
    assert study.run("git", "status", "--porcelain") == " M params.yaml\n"
    assert (study / WEIGHTS).exists() and "resolve" in study.run("dvc", "status")
