"""What releases stored still opens: a study of 0.2 runs unedited, and one of 0.1 is upgraded."""

import shutil
import tarfile
from contextlib import chdir
from pathlib import Path

import forking
import numpy as np
import pandas as pd
import pytest
from studies import CHECKOUT, PACKAGED, Study
from toy import DVC, under_both_tools
from typer.testing import CliRunner

from rlyard.cli import app
from rlyard.learn.weights import load_weights
from rlyard.study.base.layout import INSTALLED
from rlyard.study.commands.init import COPIED, init_study
from rlyard.study.commands.upgrade import upgrade_study
from rlyard.study.commands.visit import computing_as_a_stage, visiting
from rlyard.study.params.blocks import family_params, read_params
from rlyard.study.work.jobs import SCORE_COLUMNS, ScoringJob
from rlyard.study.work.methods import score_agent

pytestmark = pytest.mark.slow

FIRST, SECOND = (CHECKOUT / "tests/released" / commit for commit in ("184e98d", "bcbc62e"))
SARSA, Q_LEARNING = (
    f"results/control/agents/{agent}/0/weights.safetensors" for agent in ("sarsa", "q_learning")
)
OWN_RULE = '\n\nrule mine:\n    output:\n        touch("mine.txt"),\n'
OWN_STAGE = "  ours:\n    cmd: touch ours.txt\n    outs: [ours.txt]\n"
# The upgrade step of the changelog, for an agent that 0.1's family scored by its weights alone.
SOLVER = """

def solver(settings, weights, job):
    values = weights["FrozenLake-v1/values"] if weights else np.zeros((16, 4))
    return lambda task: lambda states, masks: values[states].argmax(1)
"""


def unpack(archive, path):
    """As its owner has it after installing today's package over the release."""
    (path / "src").mkdir(parents=True)
    with tarfile.open(archive) as files:
        files.extraction_filter = lambda member, _: member
        files.extractall(path)
    (path / "src/rlyard").symlink_to(INSTALLED)
    study = Study(path, draws=False)
    study.write(".work/python", str(forking.FOLDER / "bin/python3"))
    study.run("git", "init", "--quiet")
    return study


def sources(study):
    """The files that make a study what it is."""
    names = [*COPIED, "params.yaml", "dvc.yaml", "agents/*/*", "workflow/*.*", "workflow/*/*"]
    files = (f for name in names for f in study.path.glob(name) if f.is_file())
    return {str(f.relative_to(study.path)): f.read_bytes() for f in files if f.suffix != ".lock"}


def upgrade(study):
    with visiting(study.path):
        return "\n".join(upgrade_study())


def estimates(study):
    return study.summary().set_index(["family", "task", "method", "metric"]).estimate


@pytest.fixture
def first(tmp_path):
    return unpack(FIRST / "finished.tar.xz", tmp_path / "first")


@under_both_tools
def test_a_study_of_0_2_runs_unedited_to_the_same_scores(tmp_path, tool):
    study = unpack(SECOND / "finished.tar.xz", tmp_path / "study")
    before = estimates(study)
    assert {"evaluate control mine 0", "evaluate bandit gradient 0"} <= study.recomputed(*tool)
    pd.testing.assert_series_equal(estimates(study), before)
    assert not (study / "set-aside").exists()
    # DVC had loaded the report's stage before `resolve` gave it further outputs.
    assert study.recomputed(*tool) == ({"report"} if tool == DVC else set())
    assert "Kept" not in upgrade(study)


@pytest.mark.parametrize("family", sorted(set(PACKAGED) - {"workloads"}))  # which 0.2 lacked
def test_each_kind_of_weights_of_0_2_scores_as_it_did(tmp_path, family):
    """Methods that draw random numbers may draw others now, so their scores are only near."""
    study = unpack(SECOND / "weights.tar.xz", tmp_path / "study")
    files = list(study.path.glob(f"results/{family}/agents/*/0/weights.safetensors"))
    assert files
    for file in files:
        name = file.parents[1].name
        with visiting(study.path):
            block = family_params(read_params(), family)
            weights, description = load_weights(file, family)
            settings = block.stored_agent(name, description["settings"])
            module = block.method("agents", name)[0]
            data, evaluation = block.folders("test"), block.evaluation()
            job = ScoringJob(name=name, out=tmp_path, seed=0, data=data, evaluation=evaluation)
            with computing_as_a_stage():
                score_agent(block, module, settings, weights, job, with_untrained=False)
        stored = pd.read_csv(study / f"results/{family}/scores/{name}/0/scores.csv")
        stored = stored[~stored.method.str.endswith("/untrained")]
        now, then = (
            table.groupby(["method", "metric"]).value.mean().to_dict()
            for table in (pd.DataFrame(job.scores, columns=SCORE_COLUMNS), stored)
        )
        tolerance = {"bbo": 0.15, "tsp": 0.1}.get(family, 0.01)
        # A metric that was added since has no stored score.
        assert {key: now[key] for key in then} == pytest.approx(then, rel=tolerance)


def test_the_weights_of_0_1_still_play(first):
    with chdir(first.path):
        played = CliRunner().invoke(
            app, ["play", "control", "FrozenLake-v1", "--weights", Q_LEARNING]
        )
    assert f"It was played by {Q_LEARNING}" in played.output


def test_the_teach_log_of_0_1_replays(tmp_path):
    log = shutil.copy(FIRST / "teach.sqlite", tmp_path)
    with chdir(tmp_path):
        replayed = CliRunner().invoke(app, ["teach", "--replay", "1"], catch_exceptions=False)
    assert replayed.output == (FIRST / "teach.txt").read_text().replace("game 1", "game 2")
    assert Path(log).read_bytes() != (FIRST / "teach.sqlite").read_bytes()


def test_a_study_of_0_1_asks_for_its_upgrade(first):
    assert "`rlyard upgrade`" in first.run("snakemake", fails=True)


def test_upgrade_makes_the_study_that_init_makes_and_only_once(tmp_path):
    study = unpack(FIRST / "files.tar.xz", tmp_path / "study")
    params = (study / "params.yaml").read_bytes()
    (study / "Snakefile").write_bytes((study / "Snakefile").read_bytes().replace(b"\n", b"\r\n"))
    said = study.run("rlyard", "upgrade")
    assert "Generated workflow/tsp/dvc.yaml" in said and "Removed workflow/stages.smk" in said
    assert not any(word in said for word in ("Kept", "Moved", "mend"))
    init_study(tmp_path / "new", "smoke")
    (new := Study(tmp_path / "new")).write("params.yaml", params.decode())
    new.scheduled()  # which writes the stages that these params ask for
    upgraded = sources(study)
    assert upgraded == sources(new)
    assert study.run("rlyard", "upgrade") == "This study's files are up to date.\n"
    assert sources(study) == upgraded


def test_upgrade_speaks_of_an_edited_file_only_if_that_lacks_a_line(tmp_path):
    study = Study.toy(tmp_path / "study")
    study.append(".dvc/config", "['remote \"shared\"']\n    url = ../shared\n")
    assert "Kept" not in upgrade(study)
    study.replace("profiles/default/config.yaml", "cores: all", "cores: 1")
    assert "-cores: all\n+cores: 1\n" in upgrade(study)
    assert "../shared" in (study / ".dvc/config").read_text()


def test_upgrade_loses_nothing_and_the_study_runs_to_the_same_scores(first):
    first.append("Snakefile", OWN_RULE)
    first.append("workflow/stages.smk", "\n# My note.\n")
    first.append("dvc.yaml", OWN_STAGE)
    old, results, before = sources(first), first.repeatable_files(), estimates(first)
    values = load_weights(first / SARSA, "control")[0]["FrozenLake-v1/values"]

    said, new = upgrade(first), sources(first)
    for name in ("dvc.yaml", "workflow/bandit/dvc.yaml", "workflow/stages.smk"):
        assert f"Moved your {name} to set-aside/{name}" in said
        assert (first / "set-aside" / name).read_bytes() == old[name]
    own = ["Snakefile", "params.yaml", "agents/control/helper.py", "agents/control/sarsa.py"]
    assert all(new[name] == old[name] for name in own) and first.repeatable_files() == results
    assert {name for name in new if name.startswith("agents/control")} == set(own[2:])
    assert "mend this: agents/control/sarsa.py: needs `def solver(settings, weights, job)`" in said

    first.append("agents/control/sarsa.py", SOLVER)
    first.run("snakemake", "all", "mine.txt")
    assert np.array_equal(load_weights(first / SARSA, "control")[0]["FrozenLake-v1/values"], values)
    trained = before[~before.index.get_level_values("method").str.contains("sarsa/untrained")]
    assert estimates(first)[trained.index].to_dict() == pytest.approx(trained.to_dict())

    (first / "agents/control/helper.py").write_text("START = 2.0\n")
    stage = "workflow/control/dvc.yaml:train@sarsa-0"
    assert first.recomputed("dvc", "repro", stage) == {"train control sarsa 0"}
