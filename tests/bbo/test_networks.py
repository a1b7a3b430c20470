import math

import pytest
import torch
from bbo.searches import episode_batch
from hypothesis import given
from hypothesis import strategies as st

from rlyard.families.bbo.agents import gleet, rlde_afl
from rlyard.families.bbo.neural.layers import Block, NetworkSettings, WholeNorm
from rlyard.families.bbo.neural.steering import Steered
from rlyard.families.bbo.neural.tokens import mantissa_and_exponent
from rlyard.families.bbo.search.backbone import Action
from rlyard.families.bbo.search.operators import MUTATIONS

AGENTS = {
    "rlde_afl": (rlde_afl, {"population": 12, "mutations": list(MUTATIONS)}),
    "gleet_pso": (gleet, {"population": 12}),
    "gleet_dms_pso": (gleet, {"population": 12, "groups": {}}),
}


def small(name, design, **settings):
    module, backbone = AGENTS[name]
    settings |= {"backbone": backbone, "network": {"design": design}}
    return module.design(module.Settings(kind="", **settings))


def test_the_original_networks_have_the_published_sizes():
    def sizes(module, **settings):
        network = module.design(module.Settings(kind="", **settings)).untrained(0)
        return [sum(p.numel() for p in part.parameters()) for part in network.children()]

    original = {"design": "original"}
    assert sizes(gleet, network=original | {"width": 16, "heads": 4}) == [5426, 1089]
    pool = {"mutations": list(MUTATIONS)}
    assert sizes(rlde_afl, network=original | {"width": 64}, backbone=pool) == [37744, 16443, 1441]


@pytest.mark.parametrize(("heads", "length"), [(1, 5), (1, 40), (4, 40)])
def test_a_block_equals_torchs_own_attention(heads, length):
    torch.manual_seed(0)
    block = Block(NetworkSettings(width=16, heads=heads))
    plain = torch.nn.MultiheadAttention(16, heads, bias=False, batch_first=True)
    plain.in_proj_weight.data = torch.cat(
        [block.query.weight, block.key.weight, block.value.weight]
    )
    plain.out_proj.weight.data = block.output.weight

    def expected(x, queries):
        mixed = block.norms[0](x + plain(queries, x, x)[0])
        return block.norms[1](mixed + block.feed_forward(mixed))

    tokens, embedding, queries = (
        torch.randn(2, length, 3),
        torch.randn(3, 16),
        torch.randn(2, length, 16),
    )
    x = tokens @ embedding
    assert torch.allclose(block(x, queries), expected(x, queries), atol=1e-4)
    assert torch.allclose(block.on_embedded(tokens, embedding), expected(x, x), atol=1e-4)
    centred = x - x.mean((1, 2), keepdim=True)
    assert torch.allclose(
        WholeNorm()(x), centred / (x.var((1, 2), keepdim=True) + 1e-5).sqrt(), atol=1e-5
    )


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_any_cost_has_a_mantissa_and_an_exponent(value):
    mantissa, exponent = map(float, mantissa_and_exponent(torch.tensor(value, dtype=torch.float64)))
    assert abs(mantissa) <= 1 and abs(exponent) <= 32
    if 1e-32 < abs(value) < 1e32:
        assert abs(mantissa) > 0.0999 and mantissa * 10**exponent == pytest.approx(value)
    assert value or (mantissa, exponent) == (0, -32)


@pytest.mark.parametrize("design", ["summary", "original"])
@pytest.mark.parametrize("name", AGENTS)
def test_the_policy_cannot_tell_the_optimums_value(name, design):
    agent = small(name, design, hold=2)

    def observations(optimum):
        search = Steered(agent, agent.untrained(0), episode_batch(budget=180))
        for _ in range(15):
            # Whole numbers, so that adding the optimum rounds nothing.
            search.tell((1e6 * search.ask().square().sum(-1)).round() + optimum)
        return search.observer.observe()

    assert observations(0).isfinite().all() and observations(0).equal(observations(-12345))


def test_the_critics_inputs_do_not_reach_the_actor():
    network, observation = small("rlde_afl", "summary").untrained(0), torch.randn(2, 12, 29)
    (first, one), (second, other) = (
        network(observation, torch.full((2, 2), s)) for s in (1.0, 2.0)
    )
    assert first.equal(second) and first.equal(network.act(observation)) and not one.equal(other)


def test_gleets_features_are_the_papers():
    agent = small("gleet_pso", "original", hold=1)
    search = Steered(agent, agent.untrained(0), episode_batch(episodes=1, budget=120))
    history = []
    for _ in range(6):
        points = search.ask()
        history.append(points.square().sum(-1)[0])
        search.tell(history[-1][None])
    swarm, features, costs = search.backbone, search.observer.observe()[0], torch.stack(history)
    origin, unit = costs[0].min(), costs[0].sort().values[6] - costs[0].min()
    guide, diagonal = swarm.positions[0, costs.amin(0).argmin()], 2 * math.sqrt(4)
    for i, x in enumerate(points[0]):
        stall = 5 - max(t for t in range(6) if t == 0 or costs[t, i] < costs[t - 1, i])
        to_guide, to_best, cost = guide - x, swarm.positions[0, i] - x, costs[-1, i]
        expected = [
            *((cost - base) / unit for base in (origin, costs.min(), costs[:, i].min())),
            *(0.4, stall / 10, (5 - costs.amin(1).argmin()) / 10),
            *(to_guide.norm() / diagonal, to_best.norm() / diagonal),
            torch.cosine_similarity(to_guide, to_best, 0),
        ]
        assert features[i, :9].tolist() == pytest.approx([float(v) for v in expected], abs=1e-4)
        assert features[i, 9] == pytest.approx(
            float((costs[5 - stall, i] - origin) / unit), abs=1e-4
        )
        assert features[i, 18] == pytest.approx(float((costs.min() - origin) / unit), abs=1e-4)


def test_actions_follow_the_distribution_that_ppo_assumes():
    controls = small("rlde_afl", "summary").controls
    outputs = torch.randn(1, 1, 27, generator=torch.Generator().manual_seed(0))
    choices, draws = controls.sample(outputs, episode_batch(episodes=1), 20_000)
    mutation, crossover, means, spreads = outputs[0, 0].split([14, 3, 5, 5])
    normal = torch.distributions.Normal((1 + means.tanh()) / 2, 0.1 + 0.3 * (1 + spreads.tanh()))
    assert torch.allclose(choices[0, :, 0, 0].bincount() / 20_000, mutation.softmax(0), atol=0.01)
    assert torch.allclose(draws[0, :, 0].mean(0), normal.mean, atol=0.02)
    assert torch.allclose(draws[0, :, 0].std(0), normal.stddev, atol=0.02)

    ours = controls.log_probabilities(outputs.expand(20_000, 1, -1), Action(choices[0], draws[0]))[
        :, 0
    ]
    theirs = normal.log_prob(draws[0, :, 0]).sum(1)
    theirs += (
        mutation.log_softmax(0)[choices[0, :, 0, 0]] + crossover.log_softmax(0)[choices[0, :, 0, 1]]
    )
    assert (ours - theirs).std() < 1e-4 and draws.max() > 1


@pytest.mark.parametrize(("width", "heads", "size"), [(16, 4, 100), (6, 1, 2), (8, 8, 33)])
@pytest.mark.parametrize("spread", [1, 1000])  # the features of costs reach that far
def test_gleets_compiled_actor_is_its_torch_actor(width, heads, size, spread):
    network = {"design": "original", "width": width, "heads": heads}
    network = gleet.design(gleet.Settings(kind="", network=network)).untrained(0)
    observation = spread * torch.randn(3, size, 27, generator=torch.Generator().manual_seed(0))
    compiled = network.frozen()(observation)
    expected = network.double().act(observation.double())
    assert (compiled - expected).abs().max() < 1e-5 * spread**0.5 < expected.std(1).mean() / 3
