"""What one run of the toy study leaves. These are the quick tests of the pipeline."""

import hashlib

import numpy as np
import pandas as pd
from safetensors.numpy import load_file
from toy import EVERYTHING, SCORES, WEIGHTS

from rlyard.study.base.version import MACHINERY

GOLDEN = {2: "551b8c961e622e6f"}  # by MACHINERY: other numbers need another version


def test_one_run_does_everything_and_neither_tool_then_has_work(finished_toy, study):
    assert set((finished_toy.path.parent / "first_run.txt").read_text().split("\n")) == EVERYTHING
    assert "Nothing to be done" in study.run("snakemake")
    assert study.recomputed("dvc", "repro") == set()
    assert study.run("git", "status", "--porcelain") == ""
    assert "done in" in (study / "logs/bandit/train-gradient-0.log").read_text()
    assert len(list((study / "logs").rglob("*.log"))) == len(EVERYTHING) + 1  # and `resolve`
    assert f"\nnumpy=={np.__version__}\n" in (study / "results/requirements.txt").read_text()

    payout = study.summary().set_index("method").estimate
    assert payout["gradient"] > payout["gradient/untrained"] > payout["first_arm"]
    assert "One seed gives no verdict on gradient" in (study / "results/report.html").read_text()


def test_a_remembered_rest_ends_with_any_change(study):
    assert "Nothing to be done" in study.run("snakemake") and (study / ".work/rest.json").exists()
    scores = (study / SCORES).read_text()
    study.write(SCORES, scores.replace("0.", "1."))
    assert "evaluate bandit gradient 0" in study.scheduled()
    study.write(SCORES, scores)
    assert study.recomputed("snakemake", "-f", WEIGHTS) == {"train bandit gradient 0"}


def test_the_dag_names_every_stage(study):
    dag = study.run("snakemake", "--dag")
    assert "digraph" in dag
    assert dag.count("label = ") == len(EVERYTHING) + 1  # and the rule `all`


def test_the_machinery_gives_the_numbers_that_its_version_stands_for(finished_toy):
    """Rounded, because the last bit of `exp` differs between processors."""
    contents = []
    for name in sorted(finished_toy.repeatable_files()):
        if name.endswith(".csv"):
            contents.append((name, pd.read_csv(finished_toy / name).round(8).to_csv()))
        else:
            arrays = sorted(load_file(finished_toy / name).items())
            contents += [(name, k, str(v.dtype), np.round(v, 8).tolist()) for k, v in arrays]
    found = hashlib.sha256(repr(contents).encode()).hexdigest()[:16]
    assert found == GOLDEN[MACHINERY], "stages write other numbers now: raise version.MACHINERY"
