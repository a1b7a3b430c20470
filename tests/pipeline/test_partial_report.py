"""After a failure, no report passes for a whole one."""

import pytest
from studies import Study
from toy import AGENT, WEIGHTS, set_agent, under_both_tools

pytestmark = pytest.mark.slow
PAGES = ("results/report.html", "results/bandit/report.html")
DIVERGES = """
steady = train

def train(settings, job):
    job.record(0, payout=float("nan") if settings.pulls == 13 else 0)
    return steady(settings, job)
"""
FAILED = "The stage `train bandit gradient 0` failed: payout is NaN at step 0"


def pages(study):
    return [(study / page).read_text() for page in PAGES]


@under_both_tools
def test_the_report_names_a_failure_and_the_next_good_run_clears_it(study, tool):
    source, whole = (study / AGENT).read_text(), pages(study)
    study.append(AGENT, DIVERGES)
    set_agent(study, pulls=13)
    assert "Traceback" not in study.run(*tool, fails=True)
    assert all(FAILED in page and "Left out of bandit: gradient." in page for page in pages(study))
    assert set(study.summary().method) == {"averager", "averager/untrained", "first_arm"}
    for name in ("metrics.json", "comparisons.csv", "bandit/tables/payout.csv"):
        assert "gradient" not in (study / "results" / name).read_text()
    assert "These results are incomplete" in (study / "results/README.md").read_text()

    study.write(AGENT, source)
    set_agent(study, pulls=400)
    assert study.recomputed(*tool) == set()
    assert pages(study) == whole and "gradient" in set(study.summary().method)
    assert study.run("git", "status", "--porcelain", "results") == ""


def test_a_family_in_which_every_method_failed_has_no_numbers(study):
    study.replace("families/bandit/scoring.py", "    tasks =", "    1 / 0\n    tasks =")
    study.run("snakemake", "--keep-going", fails=True)
    for page in pages(study):
        assert "ZeroDivisionError" in page and "four_arms" not in page
    assert "payout" not in (study / "results/summary.csv").read_text()
    assert "payout" not in (study / "results/metrics.json").read_text()
    assert not any((study / "results/bandit" / name).exists() for name in ("summary.csv", "tables"))


def test_the_figures_of_a_failed_first_run_are_not_taken_for_the_users(tmp_path):
    study = Study.toy(tmp_path / "study")
    study.append(AGENT, DIVERGES)
    set_agent(study, pulls=13)
    study.run("snakemake", "--keep-going", fails=True)
    assert FAILED in pages(study)[0] and list(study.path.glob("results/bandit/figures/*.png"))
    set_agent(study, pulls=400)
    study.run("snakemake", WEIGHTS)
    assert not (study / "set-aside").exists()
