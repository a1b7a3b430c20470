"""A damaged cache never reaches a report, and a lost one costs nothing."""

import shutil

import pytest
from toy import DVC, SCORES, WEIGHTS, damage_in_cache, under_both_tools

pytestmark = pytest.mark.slow
MACHINES = "data/bandit/test/generated/machines.npy"  # in an output that is a folder
DROPPED = "was damaged in DVC's cache, and has been dropped"


def other_digit(content):
    return content.replace(b"payout,0.", b"payout,9.").replace(b"payout,1.", b"payout,9.")


def other_last_number(content):
    return content[:-2] + bytes([content[-2] ^ 8]) + content[-1:]


def estimates(study):
    return study.summary().set_index("method").estimate.to_dict()


def make_the_report_stale(study):
    with study.editing() as params:
        params["bandit"]["search"]["better"] = "lower"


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


@pytest.mark.parametrize(
    ("name", "change", "flags"),
    [
        (SCORES, other_digit, ()),
        (MACHINES, other_last_number, ()),
        (WEIGHTS, other_last_number, ("-f", "workflow/bandit/dvc.yaml:evaluate@gradient-0")),
    ],
    ids=["scores", "data in a folder", "weights, forced"],
)
def test_under_dvc_the_reader_drops_what_is_damaged_and_the_next_run_is_right(
    study, name, change, flags
):
    right, content = estimates(study), (study / name).read_bytes()
    damage_in_cache(study, name, change)
    (study / name).unlink()
    make_the_report_stale(study)
    assert f"{name} {DROPPED}" in study.run(*DVC, *flags, fails=True)
    study.run(*DVC)
    assert estimates(study) == right and (study / name).read_bytes() == content


def test_under_dvc_every_copy_of_a_damaged_entry_is_dropped(study):
    with study.editing() as params:
        params["bandit"]["agents"]["averager"] = dict(params["bandit"]["agents"]["gradient"])
    study.run("snakemake", WEIGHTS.replace("gradient", "averager"))
    twins, files = [WEIGHTS, WEIGHTS.replace("gradient", "averager")], study.repeatable_files()
    assert files[twins[0]] == files[twins[1]]
    damage_in_cache(study, WEIGHTS, other_last_number)
    for name in twins:
        (study / name).unlink()
    study.run("dvc", "checkout", *twins)
    assert DROPPED in study.run(
        "sh", "workflow/stage", "evaluate", "bandit", "gradient", 0, fails=True
    )
    assert not any((study / name).exists() for name in twins)


def test_snakemake_notices_a_damaged_copy_that_dvc_has_checked_out(study):
    files = study.repeatable_files()
    damage_in_cache(study, SCORES, other_digit)
    (study / SCORES).unlink()
    study.run("dvc", "checkout")
    assert study.repeatable_files() != files
    assert "evaluate bandit gradient 0" in study.recomputed("snakemake")
    assert study.repeatable_files() == files


@under_both_tools
def test_a_deleted_cache_is_filled_again_from_the_outputs(study, tool):
    files = study.repeatable_files()
    shutil.rmtree(study / ".dvc/cache")
    assert study.recomputed(*tool) == set()
    (study / WEIGHTS).unlink()
    shutil.rmtree(study / "data/bandit/test")
    assert study.recomputed(*tool) == set() and study.repeatable_files() == files
