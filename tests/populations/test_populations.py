import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jobs import Bench

from rlyard.families.populations import WorldSettings
from rlyard.families.populations.life import physics
from rlyard.families.populations.life.controllers import Reflex, founders
from rlyard.families.populations.life.evolution import Evolution
from rlyard.families.populations.life.world import SPECIES

pytestmark = pytest.mark.xdist_group("populations")
SLEEPER = """
import numpy as np

class Sleeper:
    genes = 3
    def act(self, genomes, senses):
        return np.zeros((len(senses), 2))
"""


@settings(max_examples=8)
@given(st.integers(0, 1000), st.integers(5, 150))
def test_the_ledger_balances_through_births_and_deaths(seed, plants):
    rng, crowded = (
        np.random.default_rng(seed),
        WorldSettings(side=200, plants=plants, rocks=2, herbivores=8, predators=3),
    )
    life = Evolution(
        crowded, Reflex(), {name: founders(5, Reflex.genes, rng) for name in SPECIES}, 0.1, rng
    )
    first = life.genomes.copy()
    for _ in range(400):
        life.tick()
        assert abs(life.world.imbalance()) < 1e-6
        assert len(life.living()["herbivores"]) >= 8 and len(life.living()["predators"]) >= 3
    assert (life.world.ledger > 0).all() and (life.genomes != first).any()


def test_antennae_see_across_the_edge_and_a_flier_touches_nothing():
    bodies = np.array(
        [[physics.HERBIVORE, 395, 100, 0, 100, 0], [physics.PLANT, 21, 120, 0, 50, 0]], float
    )
    me, ledger = np.array([0]), np.zeros(4)
    assert physics.sense(bodies, me, 400.0)[0].tolist() == [0, 0, 0, 0, 0, 0, 0, 1, 0, 0.5]
    bodies[0, 1:3] = 15, 120
    physics.move(bodies, me, np.array([[0.0, 5.0]]), 400.0, ledger)
    assert bodies[:, physics.ENERGY] == pytest.approx([100 - 7 * (0.001 + 6**3 / 1e4), 50])
    physics.move(bodies, me, np.zeros((1, 2)), 400.0, ledger)
    assert bodies[1, physics.ENERGY] == 44


@pytest.mark.slow
def test_evolved_herbivores_beat_their_founders_on_unseen_worlds(tmp_path):
    bench = Bench(tmp_path, "populations", worlds=2)
    weights = bench.train("evolver", ticks=10_000, validations=1)
    gains = bench.evaluate(weights)[:, "herbivores", "gain"]
    assert gains["agent"] > 3 * gains["agent/untrained"] > 0


def test_a_controller_is_named_as_module_and_class(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    Path("my_sleeper.py").write_text(SLEEPER)
    bench = Bench(tmp_path, "populations", "smoke")
    assert bench.train("evolver", controller="my_sleeper:Sleeper")["predators"].shape[1] == 3
    with pytest.raises(ValueError, match="controller my_sleeper:Waker: AttributeError"):
        bench.train("evolver", controller="my_sleeper:Waker")


@pytest.mark.slow
@pytest.mark.parametrize(("shared", "flights"), [(False, 400), (True, 150)])
def test_bees_come_near_the_known_optimum(tmp_path, shared, flights):
    bench = Bench(tmp_path, "populations")
    assert bench.baseline("dynamic_programming")["bees", "gain"] == 15415
    bench.train("bee_q", shared=shared, flights=flights, validations=1)
    assert bench.curves().value.iloc[-1] >= 0.9 * 15415 > bench.curves().value.iloc[0]
