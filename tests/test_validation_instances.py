"""Methods are chosen on instances that they neither train on nor are tested on."""

import numpy as np
import pytest
from jobs import Bench

from rlyard.families.games.tasks import load_tasks
from rlyard.families.graph.agents import dqn
from rlyard.families.graph.victims import load_victims
from rlyard.families.hls.problem.cases import load_cases


def validation_of(bench):
    (scratch := bench.folder / "validation").mkdir()
    return bench.params.family.module("validation").instances(bench.folder / "train", scratch)


@pytest.mark.slow
def test_hls_validates_on_the_graphs_that_training_leaves_out(tmp_path):
    sets = [{"generator": "scarce", "count": 25, "operations": [20, 30]}]
    bench = Bench(tmp_path, "hls", sets=sets, passes=1, proof_work=0)
    kept = list(load_cases([validation_of(bench)]))
    assert [case.name for case in kept] == ["scarce0", "scarce12", "scarce24"]
    others = [c for c in load_cases([tmp_path / "train", tmp_path / "test"]) if not c.validation]
    edges = {case.problem.design.graph.edges.tobytes() for case in [*kept, *others]}
    assert len(edges) == 50


def test_graph_validates_on_graphs_that_dqn_never_plays(tmp_path, monkeypatch):
    case = {"graphs": 10, "nodes": 12, "injected": 1, "edges": 1}
    bench, played = Bench(tmp_path, "graph", cases={"small": case}), []
    monkeypatch.setattr(dqn, "_play", lambda _, victims, steps: played.extend(victims.readout))
    bench.train("dqn", steps=256, validations=1)
    kept, tested = (load_victims(f)["small"] for f in (validation_of(bench), tmp_path / "test"))
    assert len(np.unique(played, axis=0)) == 8
    assert len(np.unique([*played, *kept.readout, *tested.readout], axis=0)) == 8 + 2 + 10


def test_games_validate_on_other_positions_and_fewer_matches(tmp_path):
    bench = Bench(tmp_path, "games", games={"chomp": {"game": "chomp", "rows": 3, "columns": 4}})
    folder = validation_of(bench)
    ours, theirs = (set(load_tasks(f)["chomp"].positions[0]) for f in (folder, tmp_path / "test"))
    assert ours and not ours & theirs
    (tmp_path / "test").rename(tmp_path / "unused")
    folder.rename(tmp_path / "test")
    bench.baseline("random")
    assert (bench.scores.metric == "against_search").sum() == 20
