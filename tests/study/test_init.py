import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from dvc.repo import Repo
from studies import CHECKOUT, Study

from rlyard.study.init import PRESETS, init_study
from rlyard.study.stage.check import check_params
from rlyard.study.stage.params import read_params


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_is_valid_and_keeps_the_comments(tmp_path, monkeypatch, preset):
    init_study(tmp_path / "study", preset)
    monkeypatch.chdir(tmp_path / "study")
    params = read_params()
    check_params(params)
    assert "# gradient steps" in Path("params.yaml").read_text()
    assert (params == read_params(CHECKOUT / "params.yaml")) == (preset == "default")
    in_room_three = {
        sum(phase["steps"] for phase in agent["phases"] if 3 in phase["rooms"])
        for agent in params["transfer"]["agents"].values()
    }
    assert len(in_room_three) == 1


def test_the_paper_preset_passes_a_dry_run(tmp_path):
    Study(tmp_path).run("rlyard", "init", "my study", "--preset", "paper")
    stages = {"train tsp pomo 0", "train bbo rlde_afl 0", "rank games brief_chomp", "report"}
    assert stages <= Study(tmp_path / "my study").scheduled()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["new", "--preset", "smok"], "did you mean smoke?"),
        (["new", "--family", "tps"], "--family tps: no such family"),
        (["."], "exists already"),
        (["notes.txt/below"], "Not a directory"),
    ],
)
def test_init_refuses_and_touches_nothing(tmp_path, arguments, message):
    (tmp_path / "notes.txt").write_text("mine")
    output = Study(tmp_path).run("rlyard", "init", *arguments, fails=True)
    assert message in output and len(output.splitlines()) == 1
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_a_wheel_makes_the_same_study_as_the_checkout(tmp_path):
    Study(CHECKOUT).run("hatchling", "build", "--target", "wheel", "--directory", tmp_path)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    Study(tmp_path).run("rlyard", "init", "packaged", PYTHONPATH=str(tmp_path / "site"))
    Study(tmp_path).run("rlyard", "init", "editable")
    assert (tmp_path / "packaged/src/rlyard").resolve() == (tmp_path / "site/rlyard").resolve()
    Study(tmp_path).run(
        "diff", "-r", "--no-dereference", "-x", "src", "-x", ".git", "packaged", "editable"
    )


def test_help_does_not_import_torch():
    script = "import sys, rlyard.cli; print({'torch', 'numba', 'dvc'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_the_checkout_has_no_stages_but_its_own():
    with Repo(str(CHECKOUT)) as repo:
        files = {Path(stage.path).relative_to(CHECKOUT).parts[0] for stage in repo.index.stages}
    assert files == {"dvc.yaml", "workflow"}
