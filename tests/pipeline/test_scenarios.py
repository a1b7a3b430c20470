"""What reruns after what, with the real Snakemake and DVC, on a family outside the package."""

import io
import json
import shutil

import pandas as pd
import pytest
from studies import Study, done_in
from toy import EVERYTHING, READER, REPORTS, WEIGHTS, set_agent, stages_of, under_both_tools

pytestmark = pytest.mark.slow


def test_an_edit_reruns_one_agent_and_reverting_it_reruns_nothing(study):
    before = study.repeatable_files()
    set_agent(study, learning_rate=0.01)
    assert study.scheduled() == stages_of("gradient") | REPORTS
    assert study.recomputed("snakemake") == stages_of("gradient") | REPORTS
    assert study.recomputed("dvc", "repro") == set()
    assert study.repeatable_files()[WEIGHTS] != before[WEIGHTS]

    set_agent(study, learning_rate=0.2)
    assert study.recomputed("snakemake") == set()
    assert study.repeatable_files() == before


def test_a_deleted_result_named_as_the_target_is_restored(study):
    before = (study / WEIGHTS).read_bytes()
    (study / WEIGHTS).unlink()
    assert study.recomputed("snakemake", WEIGHTS) == set()
    assert (study / WEIGHTS).read_bytes() == before


def test_a_clone_in_a_path_with_a_space_pulls_from_a_folder_remote(study, tmp_path):
    study.append("families/bandit/generate.py", READER)
    study.write("../private/a.txt", "")
    with study.editing() as params:
        params["bandit"]["test_folders"] = {"mine": "../private"}
        params["bandit"]["agents"].pop("averager")  # whose results the clone will not get
    study.run("snakemake")
    shutil.rmtree(tmp_path / "private")
    study.run("dvc", "remote", "add", "--default", "shared", tmp_path / "remote")
    study.run("dvc", "push")
    study.commit()
    study.run("git", "clone", ".", tmp_path / "my clone")
    clone = Study(tmp_path / "my clone", draws=False)
    clone.run("dvc", "pull")
    assert clone.recomputed("snakemake") == set()
    assert clone.recomputed("dvc", "repro", "--allow-missing") == set()
    assert clone.repeatable_files() == study.repeatable_files()

    set_agent(clone, learning_rate=0.01)
    assert clone.recomputed("snakemake") == stages_of("gradient") | REPORTS


def test_an_experiment_shows_in_metrics_and_plots_and_an_older_commit_checks_out(study):
    before = study.repeatable_files()
    ran = study.recomputed("dvc", "exp", "run", "-S", "bandit.agents.gradient.pulls=0")
    assert ran == stages_of("gradient") | REPORTS
    assert "bandit.agents.gradient.pulls" in study.run("dvc", "params", "diff")
    changes = json.loads(study.run("dvc", "metrics", "diff", "--json"))["results/metrics.json"]
    assert list(changes) == ["bandit.four_arms.gradient.payout"]
    assert changes["bandit.four_arms.gradient.payout"]["diff"] < 0
    study.run("dvc", "plots", "diff")
    page = (study / "dvc_plots/index.html").read_text()
    assert all(f"{name}.csv" in page for name in ("curves", "summary", "comparisons"))

    study.commit()
    study.run("git", "checkout", "HEAD~")
    study.run("dvc", "checkout")
    assert "Nothing to be done" in study.run("snakemake")
    assert study.repeatable_files() == before


def test_an_experiment_runs_in_a_copy_that_has_only_what_git_carries(study):
    before = study.repeatable_files()
    setting = "bandit.agents.gradient.pulls"
    ran = study.recomputed("dvc", "exp", "run", "--temp", "-S", f"{setting}=123")
    assert ran == stages_of("gradient") | REPORTS and study.repeatable_files() == before
    shown = pd.read_csv(io.StringIO(study.run("dvc", "exp", "show", "--csv")))
    assert set(shown[setting]) == {123, 400}


def test_a_study_without_git(study):
    shutil.rmtree(study / ".git")
    set_agent(study, learning_rate=0.01)
    assert study.recomputed("snakemake") == stages_of("gradient") | REPORTS


def test_a_clone_rebuilds_under_dvc_the_bytes_that_forked_stages_made(study, tmp_path):
    study.run("git", "clone", ".", tmp_path / "clone")
    clone = Study(tmp_path / "clone", draws=False)
    assert clone.scheduled() == EVERYTHING
    assert clone.recomputed("dvc", "repro") == EVERYTHING
    assert clone.repeatable_files() == study.repeatable_files()
    assert "done in" in (clone / "logs/bandit/train-gradient-0.log").read_text()


def test_forcing_recomputes_and_many_jobs_at_once_lose_no_lock_entry(study):
    before = study.repeatable_files()
    (study / "workflow/bandit/dvc.lock").unlink()
    assert study.recomputed("snakemake", "-F", "--cores", "8") == EVERYTHING
    assert study.repeatable_files() == before
    assert json.loads(study.run("dvc", "status", "--json")) == {"resolve": ["always changed"]}
    assert study.recomputed("snakemake", "-f", WEIGHTS) == {"train bandit gradient 0"}


@under_both_tools
def test_a_new_agent_and_seed_run_alone_and_a_family_target_leaves_the_report_stale(study, tool):
    stages = (study / "workflow/bandit/dvc.yaml").read_text()
    with study.editing() as params:
        params["bandit"]["seeds"] = [0, 5]
        params["bandit"]["agents"]["bold"] = dict(params["bandit"]["agents"]["gradient"])
        del params["bandit"]["agents"]["averager"]
    new = {
        f"{step} bandit {name} 5" for step in ("train", "evaluate") for name in ("gradient", "bold")
    }
    new |= stages_of("bold") | {"baseline bandit first_arm", "figures bandit"}
    target = "bandit" if tool == ("snakemake",) else "workflow/bandit/dvc.yaml"
    assert study.recomputed(*tool, target) == new
    assert study.recomputed(*tool) == {"report"}
    assert (study / "workflow/bandit/dvc.yaml").read_text() == stages

    runs = study.summary().set_index("method").runs
    assert runs["bold"] == 2 and runs["first_arm"] == 1
    assert "averager" not in runs
    assert (study / "set-aside" / WEIGHTS.replace("gradient", "averager")).exists()


def test_editing_a_copy_of_the_package_reruns_only_what_imports_it(study):
    package = (study / "src/rlyard").resolve()
    (study / "src/rlyard").unlink()
    shutil.copytree(package, study / "src/rlyard")
    assert "a copy that differs" not in (output := study.run("snakemake", "-n"))
    assert "Nothing to be done" in output

    study.append("src/rlyard/report/charts.py", "EDITED = True\n")
    assert study.scheduled() == REPORTS
    study.append("families/bandit/averager.py", "EDITED = True\n")
    assert study.recomputed("snakemake") == stages_of("averager") | REPORTS


@under_both_tools
def test_a_study_copied_with_its_links_followed_says_when_its_package_is_old(study, tmp_path, tool):
    study.run("cp", "-rL", ".", tmp_path / "copy")
    copy = Study(tmp_path / "copy")
    copy.append("src/rlyard/cli.py", "# as an older release had it\n")
    output = copy.run(*tool)
    assert "a copy that differs from the installed package" in output and not done_in(output)
