"""Nothing that a stage did not write is deleted."""

import pytest
from toy import DVC, WEIGHTS, under_both_tools

pytestmark = pytest.mark.slow
READER = """
def read_folder(folder, job):
    (job.out / "names.txt").write_text(" ".join(path.name for path in folder.iterdir()))
"""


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


def test_snakemake_sets_aside_what_it_finds_in_an_output_folder(study):
    inside = ["data/bandit/test/generated/deep/notes.txt", "results/bandit/figures/mine.png"]
    beside = ["results/bandit/agents/gradient/0/notes.txt", "data/specs/mine.json"]
    for name in inside + beside:
        study.write(name, "mine")
    output = study.run("snakemake")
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
