from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from jobs import Bench
from pydantic import ValidationError

from rlyard.contract import InputError
from rlyard.families.games.boards.game import ILLEGAL, OVER, SECOND_TO_MOVE, results
from rlyard.families.games.boards.making import make_game
from rlyard.families.games.negamax import WIN, searcher
from rlyard.families.games.play import play_against
from rlyard.families.games.players import indifferent, match, worst_result
from rlyard.families.games.solution import Solution
from rlyard.families.games.tasks import load_tasks
from rlyard.learn.parts import split_parts

pytestmark = pytest.mark.xdist_group("games")
NOUGHTS = {"game": "tic_tac_toe", "rows": 3, "columns": 3}
CHOMP = {"game": "chomp", "rows": 4, "columns": 4}
FOUR = {"game": "connect_four", "rows": 6, "columns": 7}
HEXUS = {"game": "hexus", "rows": [2, 3, 2], "most_moves": 12}


def children(game, position):
    return game.children(np.array([position]))[0].tolist()


def played(game, choices):
    """Each choice picks among the legal moves, until the game is over."""
    positions = [game.start]
    for choice in choices:
        if legal := [child for child in children(game, positions[-1]) if child != ILLEGAL]:
            positions.append(legal[choice % len(legal)])
    return positions


def after_moves(game, *names):
    position = game.start
    for name in names:
        position = children(game, position)[game.moves.index(name)]
    return position


@pytest.mark.parametrize(
    ("rules", "count"), [(NOUGHTS, 5478), (FOUR | {"rows": 4, "columns": 4}, 161029)]
)
def test_the_drawn_games_have_their_known_positions(rules, count):
    game = make_game(rules)
    solution = Solution(game)
    assert len(solution.positions) == count and solution.rate(np.array([game.start])).max() == 0
    assert worst_result(game, solution.rate, 1) == worst_result(game, solution.rate, -1) == 0
    assert worst_result(game, indifferent, 1) == -1


def test_random_tic_tac_toe_has_its_known_odds():
    game = make_game(NOUGHTS)

    @cache
    def games_and_result(position):
        if position & OVER:
            return 1, results(np.array(position))
        counts, means = zip(
            *(games_and_result(c) for c in children(game, position) if c != ILLEGAL), strict=True
        )
        return sum(counts), np.mean(means)

    assert games_and_result(game.start) == (255168, pytest.approx(0.584921 - 0.288095, abs=1e-6))


@pytest.mark.parametrize(("rows", "shapes", "lost"), [(4, 69, 10), (3, 34, 7)])
def test_chomp_has_its_known_shapes(rows, shapes, lost):
    game = make_game(CHOMP | {"rows": rows})
    solution = Solution(game)
    boards = solution.positions % SECOND_TO_MOVE
    mover_loses = solution.values == np.where(solution.positions & SECOND_TO_MOVE, 1, -1)
    assert (len(set(boards)), len(set(boards[mover_loses]))) == (shapes, lost)
    [opening] = np.flatnonzero(solution.rate(np.array([game.start]))[0] == 1)
    assert rows == 3 or game.moves[opening] == "b2"


@given(st.lists(st.integers(0, 6), min_size=42, max_size=42))
def test_connect_four_ends_exactly_when_its_picture_shows_a_line(choices):
    game = make_game(FOUR)
    for count, position in enumerate(played(game, choices)):
        grid = np.array([line.split() for line in game.draw(position).splitlines()[:-1]])
        slants = [board.diagonal(k) for board in (grid, grid[::-1]) for k in range(-5, 7)]
        lines = " ".join("".join(line) for line in [*grid, *grid.T, *slants])
        assert results(np.array(position)) == ("XXXX" in lines) - ("OOOO" in lines)
        assert ((grid == "X").sum(), (grid == "O").sum()) == ((count + 1) // 2, count // 2)
        assert bool(position & OVER) == (count == 42 or "XXXX" in lines or "OOOO" in lines)


def test_hexus_captures_by_a_strict_surplus_and_grows_after_each_round():
    game = make_game(HEXUS)
    assert len(game.moves) == 2 * 12 + 1 and after_moves(game, "pass") == ILLEGAL

    def tiles(*moves):
        return " ".join(game.draw(after_moves(game, *moves)).split())

    assert tiles("ad") == "a:X0 b:-1 c:-1 d:X1 e:-1 f:-1 g:O2"
    assert tiles("ad", "gd") == "a:X1 b:-1 c:-1 d:O2 e:-1 f:-1 g:O1"
    assert tiles("ad", "gd", "ab") == "a:X0 b:-0 c:-1 d:O2 e:-1 f:-1 g:O1"
    assert results(np.array(after_moves(game, "ad", "gd", "ab", "da"))) == -1


@given(
    st.sampled_from([NOUGHTS, CHOMP, FOUR, HEXUS]),
    st.lists(st.integers(0, 30), max_size=20),
    st.integers(1, 3),
)
def test_alpha_beta_rates_moves_as_plain_minimax_does(rules, choices, depth):
    game = make_game(rules)

    def worth(child, ply):
        if child & OVER or ply == depth:
            return (WIN - ply) * abs(results(np.array(child)))
        return -max(worth(later, ply + 1) for later in children(game, child) if later != ILLEGAL)

    position = [position for position in played(game, choices) if not position & OVER][-1]
    expected = [
        -np.inf if child == ILLEGAL else worth(child, 1) for child in children(game, position)
    ]
    assert searcher(game, depth)(np.array([position]))[0].tolist() == expected


def test_a_search_to_the_end_never_loses_and_beats_random_play():
    game = make_game(NOUGHTS)
    assert worst_result(game, searcher(game, 9), -1) == 0
    assert match(game, searcher(game, 9), indifferent, 50, seed=0).mean() > 0.7


def test_a_player_that_dreads_every_move_still_plays_a_legal_one():
    game = make_game(NOUGHTS)

    def dread(positions):
        return np.full((len(positions), 9), -np.inf)

    expected = match(game, indifferent, indifferent, 20, seed=0)
    assert match(game, dread, indifferent, 20, seed=0).tolist() == expected.tolist()


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    games = {"noughts": NOUGHTS, "chomp": CHOMP, "four": FOUR | {"solve": False}}
    bench = Bench(tmp_path_factory.mktemp("games"), "games", games=games)
    overrides = {"four": {"games": 20_000, "epsilon": 0.2, "learning_rate": 0.2, "window": 1}}
    return bench, bench.train("self_play", seed=5, overrides=overrides, validations=2)


def test_self_play_never_loses_tic_tac_toe_and_always_wins_chomp(trained):
    bench, weights = trained
    scores = bench.evaluate(weights)
    ours, untrained = scores["agent"], scores["agent/untrained"]
    assert ours["noughts", "worst_as_first"] == ours["noughts", "worst_as_second"] == 0
    assert ours["chomp", "worst_as_first"] == ours["chomp", "optimal_moves"] == 1
    assert ours["four", "against_random"] > untrained["four", "against_random"] + 0.15
    assert untrained["chomp", "worst_as_first"] == -1


def test_validation_and_test_positions_are_disjoint(trained):
    train, test = (
        load_tasks(trained[0].folder / split)["chomp"].positions[0] for split in ("train", "test")
    )
    assert len(train) > 10 and not {*train} & {*test}


def test_a_person_is_asked_again_after_an_illegal_move(trained, monkeypatch, capsys):
    typed = iter(["a1", "", "z9", "d4", " A 2 ", "b1"])
    monkeypatch.setattr("builtins.input", lambda prompt: next(typed))
    play_against(split_parts(trained[1])["chomp"], second=True, seed=0)
    output = capsys.readouterr().out
    assert output.count("is not a legal move") == 4 and "The agent plays b2" in output
    assert output.endswith("The agent wins.\n")


def test_a_game_that_is_too_large_is_refused(tmp_path, monkeypatch):
    with pytest.raises(ValidationError, match="needs 72 bits"):
        make_game(FOUR | {"rows": 8, "columns": 8})
    monkeypatch.setattr("rlyard.families.games.solution.MOST_CHILDREN", 7000)
    with pytest.raises(InputError, match=r"games\.big: has over 1,000 positions.*solve: false"):
        Bench(tmp_path, "games", games={"big": FOUR})
