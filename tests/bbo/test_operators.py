"""Each operator beside a plain version of its formula, for one individual at a time."""

import numpy as np
import pytest
import torch
from bbo.searches import episode_batch
from hypothesis import given
from hypothesis import strategies as st

from rlyard.families.bbo.search import operators as partners
from rlyard.families.bbo.search.backbone import Action
from rlyard.families.bbo.search.evolution import Evolution, EvolutionSettings
from rlyard.families.bbo.search.operators import MUTATIONS, Mutations, crossover_mask
from rlyard.families.bbo.search.swarm import Swarm, SwarmSettings, confine

FORMULAS = {
    "best_1": "best + F * (r1 - r2)",
    "best_2": "best + F * (r1 - r2) + F * (r3 - r4)",
    "rand_1": "r1 + F * (r2 - r3)",
    "rand_2": "r1 + F * (r2 - r3) + F * (r4 - r5)",
    "current_to_best": "x + F * (best - x) + F * (r1 - r2)",
    "rand_to_best": "r1 + F * (best - r2) + F * (r3 - r4)",
    "current_to_rand": "x + K * (r1 - x) + F * (r2 - r3)",
    "current_to_pbest": "x + F * (pbest - x) + F * (r1 - r2)",
    "proximity": "near1 + F * (near2 - near3)",
    "topographical": "local_best + F * (r1 - r2)",
    "jade": "x + F * (pbest - x) + F * (r1 - a1)",
    "hard_de": "x + F * (pbest - x) + F2 * (r1 - a1) + F2 * (r1 - a2)",
    "current_to_rand_archive": "x + F * (r1 - a1)",
    "weighted_rand_to_qbest": "F * r1 + F * F2 * (pbest - r2)",
}


def sphere(points):
    return (points - 0.3).square().sum(-1)


def random_action(evolution):
    a, size, settings = evolution.batch, evolution.size, evolution.settings
    choices = [a.below(len(pool), size) for pool in (settings.mutations, settings.crossovers)]
    return Action(torch.stack(choices, -1), a.uniform(size, 5))


def evolved(generations=3, episodes=2, dimension=4, seed=0, **settings):
    evolution = Evolution(
        EvolutionSettings(**settings), episode_batch(episodes, dimension, seed=seed)
    )
    evolution.tell(sphere(evolution.trials))
    for _ in range(generations):
        evolution.vary(random_action(evolution))
        evolution.tell(sphere(evolution.trials))
    return evolution


def test_every_mutation_follows_its_formula():
    assert list(FORMULAS) == list(MUTATIONS)
    evolution = evolved(population=42)
    chosen = (torch.arange(42) % 14).expand(2, -1)
    f, p, f2 = evolution.batch.uniform(42, 3).unbind(-1)
    members = evolution._partners(chosen, evolution.costs.argsort(1), p)
    donors = Mutations(list(MUTATIONS), episode_batch(seed=7)).donors(
        evolution.pool, members, chosen, f, f2
    )
    k = episode_batch(seed=7).uniform(42)
    for e, i in np.ndindex(2, 42):
        values = {name: evolution.pool[e, index[e, i]].numpy() for name, index in members.items()}
        values |= {"F": f[e, i].item(), "F2": f2[e, i].item(), "K": k[e, i].item()}
        formula = list(FORMULAS.values())[chosen[e, i]]
        np.testing.assert_allclose(donors[e, i], eval(formula, values), atol=1e-7, err_msg=formula)


@given(st.integers(6, 40), st.integers(0, 3), st.integers(0, 1000))
def test_partners_are_who_they_should_be(size, generations, seed):
    evolution = evolved(generations, population=size, seed=seed)
    p = evolution.batch.uniform(size)
    drawn = {}
    for name in ("topographical", "proximity"):
        chosen = torch.full((2, size), list(MUTATIONS).index(name))
        drawn = evolution._partners(chosen, evolution.costs.argsort(1), p) | drawn
        drawn = {
            key: value for key, value in drawn.items() if name == "proximity" or "near" not in key
        }
    for e, i in np.ndindex(2, size):
        who, costs = {name: index[e, i].item() for name, index in drawn.items()}, evolution.costs[e]
        for group in ("x r1 r2 r3 r4 r5", "x r1 a1 a2", "x near1 near2 near3"):
            assert len({who[name] for name in group.split()}) == len(group.split())
        assert who["x"] == i and costs[who["best"]] == costs.min()
        assert max(who["a1"], who["a2"]) < size + evolution.archived[e]
        assert (costs < costs[who["pbest"]]).sum() < max(2, int(p[e, i] * size))
        apart = (evolution.positions[e] - evolution.positions[e, i]).norm(dim=1)
        reach = apart.sort().values[size // 10]
        assert apart[who["local_best"]] <= reach + 1e-3
        assert (costs[who["local_best"]] <= costs[apart < reach - 1e-3]).all()


def test_partners_are_drawn_with_the_right_chances():
    many = episode_batch(episodes=1000)
    draws = [
        partners.random_partners(many, 6, many.counters(1) + 4, ["r1", "a1"]) for _ in range(300)
    ]
    first = torch.stack([drawn["r1"][0, 0] for drawn in draws]).bincount() / 300
    np.testing.assert_allclose(first, [0] + [0.2] * 5, atol=0.07)
    pooled = torch.cat([drawn["a1"][:, 0] for drawn in draws]).bincount() / 300_000
    np.testing.assert_allclose(pooled, [0] + [0.1] * 5 + [0.125] * 4, atol=0.01)

    line = torch.tensor([0, 1, 1, 1, 7.0]).double().expand(1000, -1)[..., None]
    near = partners.near_partners(
        many, partners.distances(line, line), torch.ones(1000, 5, dtype=bool)
    )
    np.testing.assert_allclose(
        near["near1"][:, 0].bincount() / 1000, [0, 0.3, 0.3, 0.3, 0.1], atol=0.04
    )


@given(st.integers(1, 12), st.floats(0, 1, width=32), st.integers(0, 1000))
def test_crossovers_follow_their_rules(dimension, rate, seed):
    a = episode_batch(episodes=1, seed=seed)
    starts, draws, rates = a.below(dimension, 8), a.uniform(8, dimension), torch.full((1, 8), rate)
    binomial, exponential = (
        crossover_mask(rates, torch.full((1, 8), kind), starts, draws)[0] for kind in (False, True)
    )
    for i, (start, row) in enumerate(zip(starts[0].tolist(), draws[0].tolist(), strict=True)):
        assert binomial[i].tolist() == [u < rate or j == start for j, u in enumerate(row)]
        length = 1
        while length < dimension and row[0] < rate**length:
            length += 1
        assert exponential[i].tolist() == [
            (j - start) % dimension < length for j in range(dimension)
        ]


@pytest.mark.parametrize("crossover", ["binomial", "exponential", "p_binomial"])
def test_at_rate_zero_one_coordinate_changes_in_the_right_parent(crossover):
    evolution = evolved(0, population=30, mutations=["rand_1"], crossovers=[crossover])
    evolution.vary(
        Action(evolution.batch.counters(30, 2), torch.tensor([0.5, 1, 1, 0, 0.1]).expand(2, 30, 5))
    )
    for e, i in np.ndindex(2, 30):
        parents = evolution.costs[e].argsort()[:3] if crossover == "p_binomial" else [i]
        assert (evolution.trials[e, i] != evolution.positions[e, parents]).sum(1).min() == 1


@pytest.mark.parametrize("boundary", ["midpoint", "redraw"])
def test_repair_moves_only_what_is_outside(boundary):
    evolution = evolved(0, population=50, boundary=boundary)
    donors = 3 * evolution.batch.points(50)
    repaired, outside = evolution._repair(donors.clone()), donors.abs() > 1
    assert repaired[~outside].equal(donors[~outside]) and repaired.abs().max() < 1
    halfway = (evolution.positions + donors.sign()) / 2
    assert torch.allclose(repaired[outside], halfway[outside]) == (boundary == "midpoint")
    assert len(repaired[outside].unique()) == outside.sum()


def test_selection_keeps_the_better_and_archives_the_replaced():
    evolution, replaced = evolved(0, episodes=1, population=10, archive=2), set()
    for _ in range(15):
        evolution.vary(random_action(evolution))
        parents, trials = evolution.positions[0].tolist(), evolution.trials[0].tolist()
        wins = (sphere(evolution.trials) <= evolution.costs)[0].tolist()
        evolution.tell(sphere(evolution.trials))
        expected = [t if won else p for p, t, won in zip(parents, trials, wins, strict=True)]
        assert evolution.positions[0].tolist() == expected
        replaced |= {tuple(p) for p, won in zip(parents, wins, strict=True) if won}
        archive = {tuple(row) for row in evolution.pool[0, 10 : 10 + evolution.archived].tolist()}
        assert archive <= replaced and len(archive) == min(20, len(replaced))
    assert len(replaced) > 20 and not evolution.pool[0, -1].any()

    best = evolution.costs.sort().values[:, :6]
    evolution.shrink(6)
    assert sphere(evolution.positions).equal(best) and evolution.archived == 12
    assert {tuple(row) for row in evolution.pool[0, 6:18].tolist()} <= archive


@pytest.mark.parametrize("group_size", [None, 3])
def test_a_particle_moves_by_the_formula(group_size):
    settings = SwarmSettings(
        population=12, groups=group_size and {"size": group_size}, boundary="clip", speed_limit=0.2
    )
    swarm, groupings = Swarm(settings, episode_batch(episodes=1, budget=240)), set()
    swarm.tell(sphere(swarm.trials))
    for step in range(1, 20):
        shares, before = swarm.batch.uniform(12, 1), swarm.batch.generator.get_state()
        draws = swarm.batch.uniform(12, 2)[0]
        swarm.batch.generator.set_state(before)
        x, v, own = swarm.trials[0], swarm.velocities[0].clone(), swarm.positions[0]
        groups = swarm.members.view(-1, group_size if group_size and step < 18 else 12).tolist()
        groupings.add(str(swarm.members))
        swarm.vary(Action(None, shares))
        for group in groups:
            guide = own[min(group, key=lambda j: swarm.costs[0, j])]
            for i in group:
                a, (u1, u2) = shares[0, i].item(), draws[i].tolist()
                pull = 4.1 * (a * u1 * (own[i] - x[i]) + (1 - a) * u2 * (guide - x[i]))
                speed = ((0.9 - 0.5 * step / 20) * v[i] + pull).clamp(-0.4, 0.4)
                assert torch.allclose(swarm.trials[0, i], (x[i] + speed).clamp(-1, 1), atol=1e-6)
        swarm.tell(sphere(swarm.trials))
        assert sphere(swarm.positions).equal(swarm.costs)
    assert len(groupings) == (2 if group_size else 1)


def test_the_boundary_rules():
    points, a = torch.tensor([[[-1.25, 0.1, 1.5]]], dtype=torch.float64), episode_batch(1, 3)
    expected = {"wrap": [0.75, 0.1, -0.5], "clip": [-1, 0.1, 1], "mirror": [-0.75, 0.1, 0.5]}
    for rule, values in expected.items():
        assert confine(points, rule, a).flatten().tolist() == values
    low, kept, high = confine(points, "redraw", a).flatten().tolist()
    assert kept == 0.1 and low != high and max(abs(low), abs(high)) < 1
