"""A result follows the user's code and listed files under both tools. tests/study/test_specs.py
tries more kinds of edit, without running them."""

import shutil

import pytest
from safetensors.numpy import load_file
from toy import AGENT, DVC, WEIGHTS, add_probe, probed, set_agent, under_both_tools

pytestmark = pytest.mark.slow
TRAINING = {"train bandit gradient 0"}
HELPER = "families/bandit/helper.py"


def trained(study, tool, **environment):
    target = "workflow/bandit/dvc.yaml:train@gradient-0" if tool == DVC else WEIGHTS
    return study.recomputed(*tool, target, **environment)


@under_both_tools
def test_the_run_cache_never_returns_the_work_of_another_helper(study, tool):
    study.write(HELPER, "VALUE = 1\n")
    add_probe(study, "from .helper import VALUE", "VALUE")
    assert trained(study, tool) == TRAINING

    study.write(HELPER, "VALUE = 2\n")
    set_agent(study, pulls=30)
    assert trained(study, tool) == TRAINING
    set_agent(study, pulls=400)
    assert trained(study, tool) == TRAINING and probed(study) == [2]

    study.write(HELPER, "VALUE = 1\n")
    assert trained(study, tool) == set() and probed(study) == [1]


@under_both_tools
def test_comments_docstrings_layout_and_a_respelt_import_rerun_nothing(study, tool):
    study.append(AGENT, "\n\n# A comment.\n")
    study.replace(AGENT, "REINFORCE on", "Policy gradient on")
    study.replace(AGENT, "np.zeros(4)", "np.zeros(\n4,\n)")
    study.replace("families/bandit/first_arm.py", "from .", "from rlyard.families.bandit.")
    assert study.recomputed(*tool) == set()


@under_both_tools
def test_code_and_listed_files_are_followed_wherever_they_lie(study, tool, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    path = f"{tmp_path / 'elsewhere'}:{(study / 'src/rlyard').resolve().parent}"
    for name in ("mylib.py", "src/inner.py", "../elsewhere/far.py", "families/bandit/zoo/nets.py"):
        study.write(name, "VALUE = 1\n")
    study.write("tables/a.csv", "1")
    set_agent(study, files=["tables"])
    add_probe(
        study,
        "import far, inner, pathlib\nimport mylib\nfrom .zoo import nets",
        "mylib.VALUE, far.VALUE, inner.VALUE, nets.VALUE,"
        " sum(int(file.read_text()) for file in pathlib.Path('tables').iterdir())",
    )
    assert trained(study, tool, PYTHONPATH=path) == TRAINING and probed(study) == [1] * 5

    for name, text, expected in [
        ("mylib.py", "VALUE = 2\n", [2, 1, 1, 1, 1]),
        ("../elsewhere/far.py", "VALUE = 2\n", [2, 2, 1, 1, 1]),
        ("tables/b.csv", "1", [2, 2, 1, 1, 2]),
    ]:
        study.write(name, text)
        assert trained(study, tool, PYTHONPATH=path) == TRAINING and probed(study) == expected

    (study / "mylib.py").rename(study / "families/bandit/zoo/moved.py")
    study.replace(AGENT, "import mylib", "from .zoo import moved as mylib")
    assert trained(study, tool, PYTHONPATH=path) == set()


@under_both_tools
def test_init_from_is_used_and_replacing_that_file_retrains(study, tool):
    shutil.copyfile(study / "results/bandit/agents/averager/0/weights.safetensors", study / "start")
    original = (study / WEIGHTS).read_bytes()
    set_agent(study, init_from="start", pulls=0)

    for _ in range(2):
        assert trained(study, tool) == TRAINING
        weights, start = load_file(study / WEIGHTS), load_file(study / "start")
        assert (weights["preferences"] == start["preferences"]).all()
        (study / "start").write_bytes(original)


KERNEL = """
import numba
from .helper import VALUE

@numba.njit(cache=True)
def kernel():
    return VALUE
"""


def test_a_kernel_is_compiled_again_when_a_constant_that_it_imports_changes(study):
    study.write("families/bandit/kernel.py", KERNEL)
    add_probe(study, "from .kernel import kernel", "kernel()")
    for value, tool in enumerate([("snakemake",), DVC]):
        study.write(HELPER, f"VALUE = {value}\n")
        assert trained(study, tool) == TRAINING and probed(study) == [value]
        assert list(study.path.glob("families/bandit/__pycache__/*.nbc"))
