import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from tsp.truth import plain_length

from rlyard.families.tsp.neural.rollout import TspEnvironment

SQUARE = torch.tensor([[[0.0, 0], [1, 0], [1, 1], [0, 1]]])


def rewards(environment, moves):
    return [environment.step(move)[0] for move in moves.unbind(-1)]


@pytest.mark.parametrize(("sparse", "expected"), [(False, [-1, -1, -2]), (True, [0, 0, -4])])
def test_the_unit_square_costs_four(sparse, expected):
    environment = TspEnvironment(SQUARE, sparse=sparse)
    steps = [environment.step(torch.tensor([city])) for city in (1, 2, 3)]
    assert [reward.item() for reward, _ in steps] == expected
    assert [done for _, done in steps] == [False, False, True]


def test_the_observation_follows_the_tour():
    environment = TspEnvironment(SQUARE)
    first = environment.observe()
    environment.step(torch.tensor([2]))
    coordinates, indices, mask = environment.observe()
    assert torch.equal(coordinates, SQUARE)
    assert (first.indices.tolist(), first.mask.tolist()) == ([[0, 0]], [[0, 1, 1, 1]])
    assert (indices.tolist(), mask.tolist()) == ([[2, 0]], [[0, 1, 0, 1]])


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ([1, 0], "instance 1 has visited city 0"),
        ([1, 4], "0 to 3"),
        ([-1, 1], "0 to 3"),
        ([1], "shape"),
    ],
)
def test_an_illegal_move_is_an_error_and_changes_nothing(action, message):
    environment = TspEnvironment(SQUARE.repeat(2, 1, 1))
    with pytest.raises(ValueError, match=message):
        environment.step(torch.tensor(action))
    assert environment.observe().mask.tolist() == [[0, 1, 1, 1]] * 2


def test_an_unchecked_illegal_move_is_caught_at_the_end():
    environment = TspEnvironment(SQUARE)
    for _ in range(2):
        environment.step(torch.tensor([1]), check=False)
    with pytest.raises(ValueError, match="visited twice"):
        environment.step(torch.tensor([2]), check=False)
    with pytest.raises(ValueError, match="is over"):
        environment.step(torch.tensor([3]))


@given(st.integers(2, 15), st.integers(1, 3), st.booleans(), st.data())
def test_the_return_is_minus_the_length_and_a_copy_replays_it(size, starts, sparse, data):
    generator = torch.Generator().manual_seed(size)
    points = torch.rand(2, size, 2, generator=generator)
    tours = torch.rand(2, starts, size, generator=generator).argsort(-1)
    pause = data.draw(st.integers(1, size - 1))

    environment = TspEnvironment(points, tours[..., 0], sparse)
    before = rewards(environment, tours[..., 1:pause])
    state = environment.export_state()
    after = rewards(environment, tours[..., pause:])
    lengths = [[plain_length(points[b].tolist(), tour) for tour in tours[b]] for b in range(2)]
    assert torch.allclose(-sum(before + after), torch.tensor(lengths))

    copy = TspEnvironment(SQUARE)
    copy.import_state(state)
    assert torch.equal(torch.stack(rewards(copy, tours[..., pause:])), torch.stack(after))
    assert torch.equal(copy.tours, tours)
