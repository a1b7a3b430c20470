"""A stage fails if it uses code, files or variables beyond its spec, and says what to add."""

import sqlite3

import numpy as np
import pytest
from safetensors.numpy import save_file
from toy import AGENT, add_probe, probed, set_agent

from rlyard.study.params.blocks import read_params
from rlyard.study.params.check import check_outline
from rlyard.study.params.stage_files import write_stage_files
from rlyard.study.stage.resolve import write_specs

HIDDEN = "import importlib; VALUE = importlib.import_module('my' + 'lib').VALUE"
UNTRACKED = "mylib.py is run, but no import statement leads to it"


def train(study, fails=False, **environment):
    (study / "data/bandit/train/generated").mkdir(parents=True, exist_ok=True)
    write_stage_files(specs := check_outline(read_params()))
    write_specs(specs)
    return study.run(
        "sh", "workflow/stage", "train", "bandit", "gradient", 0, fails=fails, **environment
    )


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
    assert UNTRACKED in output and "`files: [mylib.py]`" in output and "Traceback" not in output
    set_agent(study, files=["mylib.py"])
    train(study)
    assert probed(study) == [7]


def test_a_module_found_by_changing_the_path_can_be_listed(study):
    study.write("lib/other.py", "VALUE = 8\n")
    add_probe(study, "import sys; sys.path.insert(0, 'lib'); import other", "other.VALUE")
    assert "lib/other.py is run" in train(study, fails=True)
    set_agent(study, files=["lib"])
    train(study)
    assert probed(study) == [8]


def test_what_a_family_imports_before_its_stage_begins_is_noticed_too(study):
    study.append("families/bandit/__init__.py", f"{HIDDEN.replace('my', 'late_')}\n")
    study.write("late_lib.py", "VALUE = 1\n")
    add_probe(study, "", "0")
    assert "late_lib.py is run, but no import statement" in train(study, fails=True)
    with study.editing() as params:
        params["bandit"]["data"]["train"]["files"] = ["late_lib.py"]
    train(study)


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("obs.txt", "np.loadtxt('ob' + 's.txt')"),
        ("../obs.txt", "float(open('..' + '/obs.txt').read())"),
        ("obs.db", "sqlite3.connect('obs' + '.db').execute('pragma user_version').fetchone()[0]"),
        ("obs.txt", "float(subprocess.check_output('cat obs.txt', shell=True))"),
        ("obs.safetensors", "safetensors.numpy.load_file('obs.safetensors')['x']"),
        ("three", "len(os.listdir('three'))"),
    ],
    ids=["inside", "beside", "SQLite", "a program", "compiled code", "a listing"],
)
def test_a_file_that_is_read_fails_the_stage_until_it_is_listed(study, name, code):
    for file in ("obs.txt", "../obs.txt", "three/a", "three/b", "three/c"):
        study.write(file, "3")
    sqlite3.connect(study / "obs.db").execute("pragma user_version = 3").connection.close()
    save_file({"x": np.array(3)}, study / "obs.safetensors")
    add_probe(study, "import os, safetensors.numpy, sqlite3, subprocess", code)
    assert f"add `files: [{name}]` to bandit.agents.gradient" in train(study, fails=True)
    set_agent(study, files=[name])
    train(study)
    assert probed(study) == [3]


def test_a_stage_may_read_what_it_wrote_and_the_systems_files(study):
    imports = "import tempfile; np.savetxt('scratch.txt', [4]); open('/dev/urandom', 'rb').read(1)"
    add_probe(study, f"{imports}; open(tempfile.mkstemp()[1])", "np.loadtxt('scratch.txt')")
    for _ in range(2):
        train(study)
        assert probed(study) == [4]


def test_it_may_read_back_what_compiled_code_saved_and_use_the_standard_library(study):
    study.write("plot.png", "")
    saving = "import argparse, glob, os, safetensors.numpy as st; os.mkdir('ck')"
    saving += "; st.save_file({}, 'ck/best'); argparse.ArgumentParser().parse_args([])"
    saving += "\nif __name__ == '__main__':\n    print('plot.png')"
    add_probe(study, saving, "len([open(name, 'rb').read() for name in glob.glob('ck/*')])")
    train(study)
    assert probed(study) == [1]


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("logs/expert.csv", "open('logs/expert.csv').read()"),
        ("memo", "print(1, file=open('memo', 'a'), flush=True); open('memo').read()"),
        ("mine/prior", "import mine, pkgutil; pkgutil.get_data('mine', 'prior')"),
    ],
    ids=["among the logs", "appended to", "a package's data"],
)
def test_no_other_way_to_a_file_gets_through(study, name, code):
    study.write("mine/__init__.py", "")
    study.write(name, "3")
    add_probe(study, code, "0")
    assert f"add `files: [{name}]`" in train(study, fails=True)


def test_what_a_family_reads_as_it_is_imported_counts_too(study):
    study.write("obs", "3")
    study.append("families/bandit/__init__.py", "LIMIT = open('obs').read()\n")
    assert "the code reads obs, which is not tracked" in train(study, fails=True)


def spec_text():
    return check_outline(read_params()).of(("train", "bandit", "gradient")).text


@pytest.mark.parametrize("code", ["os.getenv('POWER', 1)", "'POWER' in os.environ"])
def test_a_variable_is_listed_or_the_stage_fails(study, monkeypatch, code):
    add_probe(study, "import os; os.getenv('SLURM_JOB_ID'); os.getenv('WANDB_API_KEY')", code)
    assert "add `env: [POWER]` to bandit.agents.gradient" in train(study, fails=True)
    for key, counts in [("pass_env", False), ("env", True)]:
        set_agent(study, **{key: ["POWER"]})
        monkeypatch.delenv("POWER", raising=False)
        before = spec_text()
        monkeypatch.setenv("POWER", "01.0")
        assert (spec_text() != before) == counts and "01.0" not in spec_text()
        train(study)
        assert probed(study) == [1]


def test_a_copy_of_the_whole_environment_needs_leave(study):
    add_probe(study, "import os", "dict(os.environ).get('POWER', 1)")
    assert 'add `pass_env: ["*"]`' in train(study, fails=True)


def test_the_version_of_a_wrapped_library_is_in_the_spec_and_numpys_is_not(study, monkeypatch):
    from rlyard.study.code import releases

    def install(name, version):
        study.write(
            f"../site-packages/{name}-1.dist-info/METADATA", f"Name: {name}\nVersion: {version}"
        )
        releases._releases_of.cache_clear()
        return spec_text()

    study.write("../site-packages/labsolver.py", "")
    study.append(AGENT, "import labsolver\n")
    monkeypatch.syspath_prepend(study.path.parent / "site-packages")
    try:
        first = install("labsolver", "1.0")
        assert install("labsolver", "2.0") != first
        assert install("labsolver", "1.0+cpu") == first == install("numpy", "0.1")
    finally:
        releases._releases_of.cache_clear()


def test_a_set_has_one_order_even_under_an_older_launcher(study):
    study.replace("workflow/stage", "export PYTHONHASHSEED=0", "")
    add_probe(study, "", "*map(int, {str(number) for number in range(20)})")
    orders = []
    for seed in "12":
        train(study, fresh=True, PYTHONHASHSEED=seed)
        orders.append(probed(study))
    assert orders[0] == orders[1]
