"""Studies that release 184e98d made: they run unedited, and `rlyard upgrade` modernises them."""

import re
import shutil
import tarfile
from contextlib import chdir
from pathlib import Path

import numpy as np
import pytest
from studies import CHECKOUT, Study
from typer.testing import CliRunner

from rlyard.cli import app
from rlyard.learn.weights import load_weights
from rlyard.study.init import COPIED, init_study
from rlyard.study.stage.layout import INSTALLED
from rlyard.study.upgrade import upgrade_study

pytestmark = pytest.mark.slow

RELEASED = CHECKOUT / "tests/released/184e98d"
SARSA, Q_LEARNING = (
    f"results/control/agents/{agent}/0/weights.safetensors" for agent in ("sarsa", "q_learning")
)
BANDIT_SCORES = "results/bandit/scores/gradient/0/scores.csv"
OWN_RULE = '\n\nrule mine:\n    output:\n        touch("mine.txt"),\n'


def unpack(name, path):
    """As its owner has it after installing today's package over the release."""
    path.mkdir()
    with tarfile.open(RELEASED / f"{name}.tar.xz") as archive:
        archive.extraction_filter = lambda member, _: member
        archive.extractall(path)
    (path / "src").mkdir()
    (path / "src/rlyard").symlink_to(INSTALLED)
    Study(path).run("git", "init", "--quiet")
    return Study(path, draws=False)


def sources(study):
    """The files that make a study what it is."""
    names = [*COPIED, "params.yaml", "dvc.yaml", "agents/*/*", "workflow/*.*", "workflow/*/*"]
    files = (f for name in names for f in study.path.glob(name) if f.is_file())
    return {str(f.relative_to(study.path)): f.read_bytes() for f in files if f.suffix != ".lock"}


def assert_unedited(study, before):
    """Its `pin` stage needs a link to each packaged agent, so it gains those of newer agents."""
    after = sources(study)
    assert {name: after.get(name) for name in before} == before
    for name in after.keys() - before.keys():
        assert (study / name).resolve() == INSTALLED / "families/control/agents" / Path(name).name


def upgrade(study):
    with chdir(study.path):
        return "\n".join(upgrade_study())


def trainings(study, *command):
    return {title for title in study.recomputed(*command) if title.startswith("train ")}


def values(study, name):
    return load_weights(study / name, "control")[0]["FrozenLake-v1/values"]


@pytest.fixture
def released(tmp_path):
    return unpack("finished", tmp_path / "released")


@pytest.fixture(scope="module")
def carried_on(tmp_path_factory):
    """The finished study, after today's package has run it."""
    study = unpack("finished", tmp_path_factory.mktemp("released") / "study")
    study.run("snakemake")
    return study


def test_snakemake_runs_it_unedited_to_the_same_scores(carried_on, released):
    assert_unedited(carried_on, sources(released))
    assert "0.1.0" not in (carried_on / SARSA).with_name("timings.json").read_text()
    columns = ["family", "task", "method", "metric", "estimate"]
    assert carried_on.summary()[columns].equals(released.summary()[columns])
    assert not (carried_on / "set-aside").exists()
    carried_on.run("dvc", "status", "--quiet")


def test_dvc_runs_it_unedited_to_the_same_weights(released):
    files, old = sources(released), values(released, SARSA)
    stages = ["workflow/control/dvc.yaml:train@sarsa-0", "workflow/bandit/dvc.yaml:pin@gradient"]
    ran = released.recomputed("dvc", "repro", *stages)
    assert {"train control sarsa 0", "pin bandit gradient"} <= ran
    assert_unedited(released, files)
    assert np.array_equal(values(released, SARSA), old)


def test_an_edited_helper_and_a_replaced_init_from_retrain(carried_on, tmp_path):
    study, command = carried_on.copy(tmp_path / "study"), ("snakemake", SARSA, Q_LEARNING)
    shutil.copy(study / Q_LEARNING, study / "start.safetensors")
    with study.editing() as params:
        params["control"]["agents"]["q_learning"]["init_from"] = "start.safetensors"
    assert trainings(study, *command) == {"train control q_learning 0"}

    before = {name: values(study, name) for name in (SARSA, Q_LEARNING)}
    shutil.copy(study / Q_LEARNING, study / "start.safetensors")
    (study / "agents/control/helper.py").write_text("START = 2.0\n")
    assert trainings(study, *command) == {"train control q_learning 0", "train control sarsa 0"}
    assert not any(np.array_equal(values(study, name), old) for name, old in before.items())


def test_its_weights_still_play_and_its_sections_still_make_a_report(released, tmp_path):
    from rlyard.report.page import write_study_report

    with chdir(released.path):
        played = CliRunner().invoke(app, ["play", "control", "FrozenLake-v1"])
        write_study_report([Path("results/sections", f) for f in ("control", "bandit")], tmp_path)
    assert f"It was played by {Q_LEARNING}" in played.output
    assert (tmp_path / "summary.csv").read_text() == (released / "results/summary.csv").read_text()


def test_its_teach_log_replays(tmp_path):
    log = shutil.copy(RELEASED / "teach.sqlite", tmp_path)
    with chdir(tmp_path):
        replayed = CliRunner().invoke(app, ["teach", "--replay", "1"], catch_exceptions=False)
    assert replayed.output == (RELEASED / "teach.txt").read_text().replace("game 1", "game 2")
    assert Path(log).read_bytes() != (RELEASED / "teach.sqlite").read_bytes()


def test_all_nine_families_find_their_source_files_and_pass_a_dry_run(tmp_path):
    from dvc.repo import Repo

    study = unpack("files", tmp_path / "study")
    with Repo(str(study.path)) as repo:
        deps = {dep.def_path for stage in repo.index.stages for dep in stage.deps}
    # The text as well, for the stages of folders and searches, of which this study has none.
    for file in study.path.glob("workflow/*/dvc.yaml"):
        deps |= set(re.findall(r"src/rlyard[\w./]*(?![\w./$])", file.read_text()))
    listed = {name for name in deps if name.startswith(("src/", "agents/"))}
    assert len(listed) > 100
    assert [name for name in listed if not (study / name).exists()] == []
    assert len({title for title in study.scheduled() if title.startswith("figures ")}) == 9


def test_upgrade_makes_the_study_that_init_makes_and_only_once(tmp_path):
    study = unpack("files", tmp_path / "study")
    params = (study / "params.yaml").read_bytes()
    (study / "Snakefile").write_bytes((study / "Snakefile").read_bytes().replace(b"\n", b"\r\n"))
    said = study.run("rlyard", "upgrade")
    assert "Replaced workflow/tsp/dvc.yaml" in said and "Kept" not in said
    assert "Removed workflow/stages.smk" in said and said.count("stages.smk") == 1
    init_study(tmp_path / "new", "smoke")
    (new := Study(tmp_path / "new")).write("params.yaml", params.decode())
    new.scheduled()  # which writes the stages that these params ask for
    upgraded = sources(study)
    assert upgraded == sources(new)
    assert upgrade(study) == "" and sources(study) == upgraded


def test_upgrade_keeps_the_users_files_and_the_study_runs(released):
    released.append("Snakefile", OWN_RULE)
    released.append("dvc.yaml", "  ours:\n    cmd: touch ours.txt\n    outs: [ours.txt]\n")
    old, scores = sources(released), (released / BANDIT_SCORES).read_bytes()
    said, new = upgrade(released), sources(released)
    for name in ("Snakefile", "dvc.yaml", "workflow/bandit/dvc.yaml"):
        assert new[name] == old[name] and f"Kept {name}, " in said
    assert "\n-rule mine:" in said
    assert {name for name in new if name.startswith("agents/control")} == {
        "agents/control/helper.py",
        "agents/control/sarsa.py",
    }
    assert "Replaced" not in upgrade(released) and sources(released) == new

    released.run("snakemake", "all", "mine.txt", "ours.txt")
    assert (released / BANDIT_SCORES).read_bytes() == scores
    assert not (released / "set-aside").exists()
    (released / "agents/control/helper.py").write_text("START = 2.0\n")
    stage = "workflow/control/dvc.yaml:train@sarsa-0"
    assert released.recomputed("dvc", "repro", stage) == {"train control sarsa 0"}


def test_upgrade_keeps_edited_rules_and_the_snakefile_that_includes_them(released):
    released.append("workflow/stages.smk", OWN_RULE)
    old, said = sources(released), upgrade(released)
    assert "Kept workflow/stages.smk, " in said and "Replaced dvc.yaml" in said
    assert all(sources(released)[n] == old[n] for n in ("Snakefile", "workflow/stages.smk"))
    assert trainings(released, "snakemake", "mine.txt", SARSA) == {"train control sarsa 0"}
