"""A damaged cache never reaches a report, and a lost one costs nothing."""

import shutil

import pytest
from toy import AGENT, DVC, SCORES, WEIGHTS, damage_in_cache, set_agent, under_both_tools

pytestmark = pytest.mark.slow
MACHINES = "data/bandit/test/generated/machines.npy"  # in an output that is a folder
DROPPED = "was damaged in DVC's cache, and is dropped"


def other_digit(content):
    return content.replace(b"payout,0.", b"payout,9.").replace(b"payout,1.", b"payout,9.")


def other_last_number(content):
    return content[:-2] + bytes([content[-2] ^ 8]) + content[-1:]


def estimates(study):
    return study.summary().set_index("method").estimate.to_dict()


@pytest.mark.parametrize("flags", [(), ("--forceall",)], ids=["restored", "forced"])
def test_snakemake_redoes_what_is_damaged(study, flags):
    right, files = estimates(study), study.repeatable_files()
    damaged = {SCORES: other_digit, WEIGHTS: other_last_number, MACHINES: other_last_number}
    damaged["results/report.html"] = bytes.upper
    for name, change in damaged.items():
        damage_in_cache(study, name, change)
        (study / name).unlink()
    ran = study.recomputed("snakemake", *flags)
    assert ran >= {"generate bandit test", "train bandit gradient 0", "evaluate bandit gradient 0"}
    assert estimates(study) == right and study.repeatable_files() == files
    assert "One seed gives no verdict" in (study / "results/report.html").read_text()

    (study / SCORES).unlink()
    assert study.recomputed("snakemake") == set() and study.repeatable_files() == files


def test_dvc_redoes_what_is_damaged_even_if_no_stage_would_read_it(study):
    right, files = estimates(study), study.repeatable_files()
    tables = (study / "results/bandit/tables/payout.tex").read_bytes()
    damaged = {SCORES: other_digit, WEIGHTS: other_last_number, MACHINES: other_last_number}
    damaged |= dict.fromkeys(
        ["results/report.html", "results/bandit/tables/payout.tex"], bytes.upper
    )
    for name, change in damaged.items():
        damage_in_cache(study, name, change)
        (study / name).unlink()
    assert DROPPED in study.run(*DVC)
    assert estimates(study) == right and study.repeatable_files() == files
    assert "One seed gives no verdict" in (study / "results/report.html").read_text()
    assert (study / "results/bandit/tables/payout.tex").read_bytes()[:40] == tables[:40]


def test_dvc_does_not_restore_a_damaged_result_of_earlier_params(study):
    files = study.repeatable_files()
    damage_in_cache(study, WEIGHTS, other_last_number)
    set_agent(study, pulls=10)
    study.run("snakemake", WEIGHTS)
    set_agent(study, pulls=400)
    assert "train bandit gradient 0" in study.recomputed(*DVC)
    assert study.repeatable_files() == files


def test_a_failure_does_not_write_through_links_into_the_cache(study):
    study.run("dvc", "config", "cache.type", "symlink")
    study.run("dvc", "checkout", "--relink")
    entries = {file: file.read_bytes() for file in study.path.glob(".dvc/cache/files/*/*/*")}
    set_agent(study, "averager", pulls=9)
    study.run("snakemake", WEIGHTS.replace("gradient", "averager"))  # which reads through a link
    study.append(AGENT, "train = lambda *_: 1 / 0\n")
    study.run("snakemake", fails=True)
    assert "ZeroDivisionError" in (study / "results/report.html").read_text()
    assert {file: file.read_bytes() for file in entries} == entries


@under_both_tools
def test_a_damaged_copy_that_dvc_has_checked_out_is_noticed(study, tool):
    files = study.repeatable_files()
    damage_in_cache(study, SCORES, other_digit)
    (study / SCORES).unlink()
    study.run("dvc", "checkout")
    assert study.repeatable_files() != files
    assert "evaluate bandit gradient 0" in study.recomputed(*tool)
    assert study.repeatable_files() == files


@under_both_tools
def test_a_deleted_cache_is_filled_again_from_the_outputs(study, tool):
    files = study.repeatable_files()
    shutil.rmtree(study / ".dvc/cache")
    assert study.recomputed(*tool) == set()
    (study / WEIGHTS).unlink()
    shutil.rmtree(study / "data/bandit/test")
    assert study.recomputed(*tool) == set() and study.repeatable_files() == files
