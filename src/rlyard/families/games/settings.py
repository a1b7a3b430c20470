"""The games and their sizes, as params.yaml gives them."""

from typing import Annotated, Literal, Self

from pydantic import Discriminator, Field, PositiveInt, StringConstraints, Tag, model_validator

from rlyard.contract import Settings

BOARD_BITS = 59  # a position is one 64-bit number, with a few bits for the turn and the result
MOST_HEXAGONS = 13
MOST_MATCHES = 100_000


class _Rules(Settings):
    solve: bool = True
    """Whether the game is small enough to solve exactly."""


class _Grid(_Rules):
    rows: int = Field(ge=1)
    """Rows of the board."""
    columns: int = Field(ge=1, le=26)
    """Columns of the board."""

    def bits(self) -> int:
        return self.rows * self.columns

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.rows * self.columns < 2:
            raise ValueError("a board needs two cells or more")
        if self.bits() > BOARD_BITS:
            raise ValueError(f"this board needs {self.bits()} bits, and the limit is {BOARD_BITS}")
        return self


class TicTacToe(_Grid):
    game: Literal["tic_tac_toe"]
    """Which game these rules are for."""
    line: int = Field(3, ge=2)
    """The marks in a row that win."""

    def bits(self) -> int:
        return 2 * self.rows * self.columns


class Chomp(_Grid):
    game: Literal["chomp"]
    """Which game these rules are for."""


class ConnectFour(_Grid):
    game: Literal["connect_four"]
    """Which game these rules are for."""
    line: int = Field(4, ge=2)
    """The marks in a row that win."""

    def bits(self) -> int:
        return (self.rows + 1) * self.columns


class Hexus(_Rules):
    game: Literal["hexus"]
    """Which game these rules are for."""
    rows: list[PositiveInt]
    """The hexagons in each row."""
    most_units: int = Field(3, ge=2, le=3)
    """The most units that a hexagon holds."""
    most_moves: int = Field(10, ge=1, le=63)
    """The game ends after this many moves."""

    @model_validator(mode="after")
    def _is_a_map(self) -> Self:
        if not 2 <= sum(self.rows) <= MOST_HEXAGONS:
            raise ValueError(f"a map has from 2 to {MOST_HEXAGONS} hexagons")
        if any(abs(a - b) != 1 for a, b in zip(self.rows, self.rows[1:], strict=False)):
            raise ValueError("each row has one hexagon more or fewer than the row before")
        return self


Rules = Annotated[
    Annotated[TicTacToe, Tag("tic_tac_toe")]
    | Annotated[Chomp, Tag("chomp")]
    | Annotated[ConnectFour, Tag("connect_four")]
    | Annotated[Hexus, Tag("hexus")],
    Discriminator(
        lambda rules: (
            rules.get("game") if isinstance(rules, dict) else getattr(rules, "game", None)
        ),
        custom_error_type="no_such_game",
        custom_error_message="needs a `game`: tic_tac_toe, chomp, connect_four or hexus",
    ),
]
GameName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_-]*$", max_length=60)]


class DataSettings(Settings):
    seed: int = Field(ge=0)
    """The seed of the split's random draws. The two splits never share a draw."""
    positions: int = Field(ge=1, le=100_000)
    """The most positions of each solved game on which moves are judged."""
    games: dict[GameName, Rules] = Field(min_length=1)
    """Each task's rules. Its `game` is tic_tac_toe, chomp, connect_four or hexus."""


class EvaluationSettings(Settings):
    matches: int = Field(ge=1, le=MOST_MATCHES)
    """Pairs of games against each opponent, one on either side."""
    search_depth: int = Field(ge=1, le=12)
    """The moves that the searching opponent looks ahead."""
