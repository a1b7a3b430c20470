from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from jobs import Bench

from rlyard.families.graph.agents.dqn import LEGAL, Attack
from rlyard.families.graph.victims import load_victims

pytestmark = pytest.mark.xdist_group("graph")
SMALL = {"graphs": 60, "nodes": 18, "injected": 2, "edges": 2}


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    return Bench(tmp_path_factory.mktemp("graph"), "graph", cases={"small": SMALL})


@pytest.fixture(scope="module")
def victims(bench):
    return load_victims(bench.folder / "test")["small"]


def accuracy_by_messages(victim, edges):
    """The GCN node by node, from lists of neighbours."""
    near = [set(np.flatnonzero(row)) for row in victim.adjacency[0]]
    for source, target in (divmod(edge, victim.nodes) for edge in edges):
        near[victim.nodes + source].add(target)
        near[target].add(victim.nodes + source)

    def gather(values):
        return np.array(
            [sum(values[o] / (len(own) * len(near[o])) ** 0.5 for o in own) for own in near]
        )

    guesses = gather(np.maximum(gather(victim.projected[0]), 0) @ victim.readout[0]).argmax(1)
    return 100 * (guesses[: victim.nodes] == victim.labels[0])[victim.tested[0]].mean()


@given(st.integers(0, 59), st.integers(0, 1000))
def test_an_episodes_rewards_add_up_to_the_accuracy_that_it_costs(victims, graph, seed):
    victim, rng, lost = victims.take([graph]), np.random.default_rng(seed), 0
    attack = Attack(victim)
    while attack.left:
        lost += attack.step(rng.choice(np.flatnonzero(attack.observe()[0, :, LEGAL]), 1))[0]
    fall = accuracy_by_messages(victim, []) - accuracy_by_messages(victim, attack.edges[0])
    assert len(set(attack.edges[0])) == 2 and 100 * lost / victim.tested.sum() == pytest.approx(
        fall
    )


@pytest.mark.slow
def test_dqn_lies_between_random_and_exhaustive_search(bench, victims):
    assert victims.accuracy().mean() > 70
    lost = {
        name: bench.baseline(name)["small", "accuracy_lost"]
        for name in ("random", "greedy", "exhaustive")
    }
    least = min(
        accuracy_by_messages(victims.take([0]), edges) for edges in combinations(range(36), 2)
    )
    assert bench.scores.query(
        "instance == '0' and metric == 'accuracy'"
    ).value.item() == pytest.approx(least)
    ours = bench.evaluate(bench.train("dqn", steps=8000, anneal_steps=3000))[
        "agent", "small", "accuracy_lost"
    ]
    assert lost["random"] + 4 < ours <= lost["exhaustive"] >= lost["greedy"] > lost["random"]


def test_a_zero_budget_changes_nothing(tmp_path):
    bench = Bench(tmp_path, "graph", cases={"none": SMALL | {"graphs": 2, "edges": 0}})
    for name in bench.params.outline.baselines:
        assert bench.baseline(name)["none", "accuracy_lost"] == 0
