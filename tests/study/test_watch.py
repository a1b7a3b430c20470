"""A stage notices the code that it runs, and the files that it reads, beyond its spec."""

import pytest
from toy import AGENT, add_probe, probed, set_agent

from rlyard.study.params.blocks import read_params
from rlyard.study.params.check import check_outline
from rlyard.study.params.stage_files import write_stage_files
from rlyard.study.stage.resolve import write_specs

HIDDEN = "import importlib; VALUE = importlib.import_module('my' + 'lib').VALUE"
UNTRACKED = "mylib.py is run, but no import statement leads to it"


def train(study, fails=False):
    (study / "data/bandit/train/generated").mkdir(parents=True, exist_ok=True)
    write_stage_files(specs := check_outline(read_params()))
    write_specs(specs)
    return study.run("sh", "workflow/stage", "train", "bandit", "gradient", 0, fails=fails)


@pytest.fixture
def study(toy):
    toy.write(AGENT, (toy / AGENT).read_text().split("def train")[0] + "train = lambda *_: {}\n")
    toy.write("mylib.py", "VALUE = 7\n")
    return toy


@pytest.mark.parametrize(
    "code",
    [
        HIDDEN,
        "import runpy; VALUE = runpy.run_path('mylib.py')['VALUE']",
        f"try:\n    {HIDDEN}\nexcept Exception:\n    VALUE = 0",
    ],
    ids=["import_module", "run_path", "caught"],
)
def test_code_that_no_statement_imports_fails_the_stage_until_it_is_listed(study, code):
    add_probe(study, code, "VALUE")
    output = train(study, fails=True)
    assert UNTRACKED in output and "`files:`" in output and "Traceback" not in output
    set_agent(study, files=["mylib.py"])
    assert "warning" not in train(study) and probed(study) == [7]


def test_a_module_found_by_changing_the_path_can_be_listed(study):
    study.write("lib/other.py", "VALUE = 8\n")
    add_probe(study, "import sys; sys.path.insert(0, 'lib'); import other", "other.VALUE")
    assert "lib/other.py is run" in train(study, fails=True)
    set_agent(study, files=["lib"])
    assert "warning" not in train(study) and probed(study) == [8]


def test_what_a_family_imports_before_its_stage_begins_is_noticed_too(study):
    study.append("families/bandit/__init__.py", f"{HIDDEN.replace('my', 'late_')}\n")
    study.write("late_lib.py", "VALUE = 1\n")
    add_probe(study, "", "0")
    assert "late_lib.py is run, but no import statement" in train(study, fails=True)
    with study.editing() as params:
        params["bandit"]["data"]["train"]["files"] = ["late_lib.py"]
    assert "warning" not in train(study)


def test_reading_a_file_that_is_not_listed_gets_one_warning(study):
    study.write("obs.csv", "3")
    reads = "np.loadtxt('obs.csv'), float(open('obs.csv').read()), np.loadtxt('scratch')"
    add_probe(study, "np.savetxt('scratch', [4])", reads)
    train(study)
    [warning] = study.warnings()
    assert "an edit to obs.csv would rerun nothing; list it under `files:`" in warning
    set_agent(study, files=["obs.csv"])
    assert "warning" not in train(study) and probed(study) == [3, 3, 4]
