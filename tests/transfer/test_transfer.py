from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from jobs import Bench

from rlyard.families.transfer.rooms import Rooms, cell, place_keys


@pytest.mark.parametrize(
    ("keys", "truth"), [(1, (13, 18, 23)), (2, (33, 43, 53)), (3, (53, 68, 83))]
)
def test_shortest_paths_have_their_known_lengths_and_earn_the_best_return(keys, truth):
    shifts = list(product(range(-2, 2), repeat=2))  # keys add up apart, so all may shift alike
    placed = [
        [cell(12 * key + 2 + down, 8 + right) for key in range(keys)] for down, right in shifts
    ]
    lengths = []
    for places in placed:
        rooms = Rooms(np.array([places]))
        assert sum(
            rooms.step(np.array([move]))[0] for move in rooms.shortest_path(0)
        ) == pytest.approx(10)
        assert rooms.reached.all()
        lengths.append(rooms.ages[0])
    assert (min(lengths), np.mean(lengths), max(lengths)) == truth


@given(st.integers(0, 1000), st.integers(1, 3))
def test_nobody_passes_a_wall_or_a_door_without_its_key(seed, keys):
    rng = np.random.default_rng(seed)
    rooms = Rooms(place_keys(keys, 50, rng))
    for _ in range(60):
        rooms.step(rng.integers(4, size=50))
        assert (rooms.locks[rooms.cells] <= rooms.held).all()


@pytest.mark.slow
def test_a_shared_policy_learns_and_later_phases_leave_frozen_weights_alone(tmp_path):
    bench = Bench(tmp_path, "transfer", episodes=8)

    def changed(before, trains, room):
        phases = [{"trains": trains, "rooms": [room], "steps": 2000}]
        after = bench.train("residual", start=before, phases=phases)
        names = [name for name in before if after[name].tobytes() != before[name].tobytes()]
        return after, {name.split(".")[0] for name in names} - {"rooms"}

    shared = bench.train("residual", phases=[{"trains": "shared", "rooms": [1], "steps": 400_000}])
    scores = bench.evaluate(shared)[:, "keys_1", "detour"]
    assert scores["agent"] < 0.5 and scores["agent/untrained"] > 10

    grown, names = changed(shared, "module", 2)
    assert names == {"mixing", "uses"} and grown["networks.1.layers.4.weight"].any()
    assert grown["uses"].tolist() == [[1, 0], [1, 1], [1, 0]]
    mixed, names = changed(grown, "mixing", 3)
    assert names == {"mixing", "uses"} and mixed["mixing"][2].any()
    assert mixed["mixing"][:2].tobytes() == grown["mixing"][:2].tobytes()
