import re

import pytest
from studies import CHECKOUT, Study

from rlyard.contract import InputError
from rlyard.families.tsp.solving.builders import SHIPPED_WEIGHTS
from rlyard.study.params.blocks import family_params, read_params
from rlyard.study.params.check import check_params


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    return Study.tsp(tmp_path_factory.mktemp("fresh") / "study")


@pytest.fixture
def study(fresh, tmp_path, monkeypatch):
    study = fresh.copy(tmp_path / "study")
    monkeypatch.chdir(study.path)
    return study


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("tps", {}, "tps: no such family"),
        ("tsp.sedes", [1], "tsp.sedes: unknown key; did you mean seeds?"),
        ("tsp.seeds", [], "tsp.seeds: list should have at least 1 item"),
        ("tsp.seeds", [1, 1], "in seeds, 1 is taken already"),
        ("tsp.seeds", [-1], "tsp.seeds.0: should be greater than or equal to 0"),
        ("tsp.agents.pomo.steps", True, "tsp.agents.pomo.steps: should be a number"),
        ("tsp.agents.pomo.steps", 1.5, "tsp.agents.pomo.steps: should be a valid integer"),
        ("tsp.agents.pomo.learning_rate", float("nan"), "learning_rate: should be a finite"),
        ("tsp.agents.pomo.kind", "pommo", "kind: 'pommo' is unknown; did you mean pomo?"),
        ("tsp.agents.pomo.network.widht", 8, "network.widht: unknown key; did you mean width?"),
        ("tsp.agents.pomo.network.heads", 7, "should be a multiple of twice the heads"),
        ("tsp.agents.pomo.min_cities", 99, "min_cities 99 is above max_cities"),
        ("tsp.evaluation.decodings.pomo", ["x9"], "tsp.evaluation.decodings.pomo.0"),
        ("tsp.evaluation.decodings.pmo", ["x8"], "pmo is no kind of agent"),
        ("tsp.agents.pomo.init_from", "results/w", "copy it out of results/"),
        ("tsp.agents.pomo.init_from", str(SHIPPED_WEIGHTS), "are for another network"),
        ("tsp.test_folders.all", "workflow", "in test_folders, all is taken already"),
        ("tsp.test_folders.mine", "profiles", "profiles holds no file"),
        ("tsp.agents.pomo.init_from", "gone", "init_from: gone: no such weights file"),
        ("tsp.agents.pomo.init_from", "Snakefile", "init_from: Snakefile: not a readable"),
        ("tsp.agents.a; rm -r x", {"kind": "pomo"}, "a name starts with a letter"),
        ("tsp.agents.local_search", {"kind": "pomo"}, "local_search is taken already"),
        ("tsp.agents.new", {"steps": 1}, "tsp.agents.new.kind: is missing"),
        ("tsp.baselines.local_search.kicks", 1, "tsp.baselines.local_search.kicks: unknown key"),
        ("tsp.data.test.sets", [{"citys": 5, "count": 1}], "did you mean cities?"),
        ("tsp.test_folders", None, "tsp.test_folders: should be a block"),
        ("tsp.test_folders.mine", "nowhere", "tsp.test_folders.mine: nowhere is not a folder"),
    ],
)
def test_a_bad_param_is_named(study, key, value, message):
    params = block = read_params()
    *parents, last = key.split(".")
    for parent in parents:
        block = block[parent]
    block[last] = value
    with pytest.raises(InputError, match=re.escape(message)):
        check_params(params)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tsp:\n  a: 1\n  a: 2\n", "line 3: found duplicate key"),
        ("tsp: [\n", "line 2"),
        ("", "block"),
    ],
)
def test_broken_yaml_is_located(study, text, message):
    (study / "params.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_params()


@pytest.mark.parametrize("spelling", ["3e-4", "'3e-4'", "3.0e-04"])
def test_params_as_windows_and_dvc_save_them(study, spelling):
    text = re.sub(
        r"learning_rate: \S+", f"learning_rate: {spelling}", (study / "params.yaml").read_text()
    )
    (study / "params.yaml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert family_params(read_params(), "tsp").method("agents", "pomo")[1].learning_rate == 3e-4


def test_the_checkout_states_every_learning_rate():
    """`dvc exp run -S` changes only a key that is there."""
    checkout = read_params(CHECKOUT / "params.yaml")
    for params in (family_params(checkout, family) for family in checkout):
        for name, block in params.outline.agents.items():
            whole = params.method("agents", name)[1].model_dump()
            if "learning_rate" in whole.get("ppo", whole):
                assert "learning_rate" in block.get("ppo", block), name


def explains(comment):
    """Whether it stands alone, and says more than which file holds the code."""
    leans = r"likewise|ditto|idem|as above|^(the )?same$|^see above|^todo|^nor |^or \w+$|'s file$"
    return bool(re.search(r"\w", comment)) and not re.search(leans, comment.strip().lower())


@pytest.mark.parametrize("comment", ["", " ...", " the agent's file", " likewise", " as above"])
def test_an_empty_comment_explains_nothing(comment):
    assert not explains(comment)


def test_the_checkout_explains_every_setting():
    unexplained = []
    for line in (CHECKOUT / "params.yaml").read_text().splitlines():
        code, _, comment = line.partition("#")
        if setting := re.match(r"\s*([\w-]+): +(\S.*?)\s*$", code):
            repeats = comment.strip().lower().replace(" ", "_") in setting.groups()
            if repeats or not explains(comment):
                unexplained.append(line.strip())
    assert unexplained == []
