"""What reruns after what, with the real Snakemake and DVC, on a family outside the package."""

import json
import shutil

from studies import Study

REPORTS = {"figures bandit", "report"}
WEIGHTS = "results/bandit/agents/gradient/0/weights.safetensors"


def stages_of(agent):
    return {f"pin bandit {agent}", f"train bandit {agent} 0", f"evaluate bandit {agent} 0"}


EVERYTHING = {
    *("generate bandit train", "generate bandit test", "baseline bandit first_arm"),
    *stages_of("averager"),
    *stages_of("gradient"),
    *REPORTS,
}


def set_learning_rate(study, value):
    with study.editing() as params:
        params["bandit"]["agents"]["gradient"]["learning_rate"] = value


def test_one_run_does_everything_and_neither_tool_then_has_work(finished_toy, study):
    assert set((finished_toy.path.parent / "first_run.txt").read_text().split("\n")) == EVERYTHING
    assert "Nothing to be done" in study.run("snakemake")
    assert study.recomputed("dvc", "repro") == set()
    assert study.run("git", "status", "--porcelain") == ""
    assert "done in" in (study / "logs/bandit/train-gradient-0.log").read_text()
    assert len(list((study / "logs").rglob("*.log"))) == len(EVERYTHING)

    payout = study.summary().set_index("method").estimate
    assert payout["gradient"] > payout["gradient/untrained"] > payout["first_arm"]
    assert "The agent wins" in (study / "results/report.html").read_text()


def test_an_edit_reruns_one_agent_and_reverting_it_reruns_nothing(study):
    before = study.repeatable_files()
    set_learning_rate(study, 0.01)
    assert study.scheduled() == stages_of("gradient") | REPORTS
    assert study.recomputed("snakemake") == stages_of("gradient") | REPORTS
    assert study.recomputed("dvc", "repro") == set()
    assert study.repeatable_files()[WEIGHTS] != before[WEIGHTS]

    set_learning_rate(study, 0.2)
    assert study.recomputed("snakemake") == set()
    assert study.repeatable_files() == before


def test_a_deleted_result_named_as_the_target_is_restored(study):
    before = (study / WEIGHTS).read_bytes()
    (study / WEIGHTS).unlink()
    assert study.recomputed("snakemake", WEIGHTS) == set()
    assert (study / WEIGHTS).read_bytes() == before


def test_a_clone_in_a_path_with_a_space_pulls_from_a_folder_remote(study, tmp_path):
    study.run("dvc", "remote", "add", "--default", "shared", tmp_path / "remote")
    study.run("dvc", "push")
    study.commit()
    study.run("git", "clone", ".", tmp_path / "my clone")
    clone = Study(tmp_path / "my clone")
    clone.run("dvc", "pull")
    assert clone.recomputed("snakemake") == set()
    assert clone.repeatable_files() == study.repeatable_files()

    set_learning_rate(clone, 0.01)
    assert clone.recomputed("snakemake") == stages_of("gradient") | REPORTS


def test_an_experiment_shows_in_metrics_and_plots_and_an_older_commit_checks_out(study):
    before = study.repeatable_files()
    ran = study.recomputed("dvc", "exp", "run", "-S", "bandit.agents.gradient.pulls=0")
    assert ran == stages_of("gradient") | REPORTS
    changes = json.loads(study.run("dvc", "metrics", "diff", "--json"))["results/metrics.json"]
    assert list(changes) == ["bandit.four_arms.gradient.payout"]
    assert changes["bandit.four_arms.gradient.payout"]["diff"] < 0
    study.run("dvc", "plots", "diff")
    page = (study / "dvc_plots/index.html").read_text()
    assert "curves.csv" in page and "scores.png" in page

    study.commit()
    study.run("git", "checkout", "HEAD~")
    study.run("dvc", "checkout")
    assert "Nothing to be done" in study.run("snakemake")
    assert study.repeatable_files() == before


def test_a_study_without_git(study):
    shutil.rmtree(study / ".git")
    set_learning_rate(study, 0.01)
    assert study.recomputed("snakemake") == stages_of("gradient") | REPORTS


def test_a_clone_with_no_remote_rebuilds_the_same_bytes_under_dvc(study, tmp_path):
    study.run("git", "clone", ".", tmp_path / "clone")
    clone = Study(tmp_path / "clone")
    assert clone.scheduled() == EVERYTHING
    assert clone.recomputed("dvc", "repro") == EVERYTHING
    assert clone.repeatable_files() == study.repeatable_files()
    assert "done in" in (clone / "logs/bandit/train-gradient-0.log").read_text()


def test_forcing_recomputes_and_many_jobs_at_once_lose_no_lock_entry(study):
    before = study.repeatable_files()
    (study / "workflow/bandit/dvc.lock").unlink()
    assert study.recomputed("snakemake", "-F", "--cores", "8") == EVERYTHING
    assert study.repeatable_files() == before
    assert "up to date" in study.run("dvc", "status")
    assert study.recomputed("snakemake", "-f", WEIGHTS) == {"train bandit gradient 0"}


def test_a_family_target_leaves_the_report_stale(study):
    with study.editing() as params:
        params["bandit"]["seeds"] = [0, 5]
        params["bandit"]["agents"]["bold"] = dict(params["bandit"]["agents"]["gradient"])
        del params["bandit"]["agents"]["averager"]
    new = {
        f"{step} bandit {name} 5" for step in ("train", "evaluate") for name in ("gradient", "bold")
    }
    new |= stages_of("bold") | {"baseline bandit first_arm", "figures bandit"}
    assert study.recomputed("snakemake", "bandit") == new
    assert study.recomputed("snakemake") == {"report"}

    runs = study.summary().set_index("method").runs
    assert runs["bold"] == 2 and runs["first_arm"] == 1
    assert "averager" not in runs  # though its files are still there


def test_editing_source_reruns_only_what_imports_it(study):
    package = (study / "src/rlyard").resolve()
    (study / "src/rlyard").unlink()
    shutil.copytree(package, study / "src/rlyard")
    assert study.scheduled() == set()

    study.append("src/rlyard/report/charts.py", "# an edit\n")
    assert study.scheduled() == REPORTS
    study.append("families/bandit/averager.py", "# an edit\n")
    assert study.recomputed("snakemake") == stages_of("averager") | REPORTS


def test_the_dag_names_every_stage(study):
    dag = study.run("snakemake", "--dag")
    assert "digraph" in dag
    assert dag.count("label = ") == len(EVERYTHING) + 1  # and the rule `all`


def test_the_copy_of_a_folder_that_params_no_longer_name_makes_nothing_stale(study):
    shutil.copytree(study / "data/bandit/train/generated", study / "data/bandit/train/former")
    assert "Nothing to be done" in study.run("snakemake")
