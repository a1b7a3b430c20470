import re

import pytest
from export_weights import TSP_METHODS, tsp_gaps
from studies import CHECKOUT, Study

from rlyard.families.tsp.agents.pomo import Settings
from rlyard.families.tsp.generate import generate
from rlyard.families.tsp.problem.cases import load_cases
from rlyard.families.tsp.settings import DataSettings
from rlyard.families.tsp.solving.builders import SHIPPED_WEIGHTS
from rlyard.learn.weights import load_weights
from rlyard.study.params.blocks import read_params
from rlyard.study.work.jobs import StageJob


@pytest.fixture(scope="module")
def description():
    return load_weights(SHIPPED_WEIGHTS, "tsp")[1]


def test_they_are_small_and_come_from_the_long_preset(description, tmp_path):
    assert SHIPPED_WEIGHTS.stat().st_size < 3_000_000
    assert re.fullmatch(r"[0-9a-f]{12}", description["commit"])
    long = read_params(Study.tsp(tmp_path, "long") / "params.yaml")["tsp"]
    used = {
        key: value for key, value in description["settings"].items() if key in Settings.model_fields
    }
    assert Settings(**used) == Settings(**long["agents"]["pomo"])
    assert description["params"]["train_folders"] == {}


@pytest.mark.slow
@pytest.mark.parametrize("method", TSP_METHODS)
def test_their_validation_scores_hold(description, method, tmp_path, monkeypatch):
    monkeypatch.chdir(CHECKOUT)
    settings = DataSettings(**description["params"]["data"]["train"])
    generate(settings, StageJob(name="train", out=tmp_path))
    gaps = tsp_gaps(SHIPPED_WEIGHTS, method, load_cases([tmp_path]))
    # Another processor rounds differently, which can turn a near tie between two moves.
    assert gaps == pytest.approx(description["validation_gaps"][method], rel=0.1, abs=0.02)
    if method == "policy":
        assert gaps["uniform50"] < 0.5 and gaps["uniform100"] < 1.5
