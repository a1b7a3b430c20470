"""The study's baselines have the values that their searches found best."""

from functools import reduce

import pandas as pd
import pytest
from studies import CHECKOUT

from rlyard.study.params.blocks import family_params, read_params

PARAMS = read_params(CHECKOUT / "params.yaml")
TUNING = CHECKOUT / "benchmarks/tuning"
SEARCHES = {file.parent.name: read_params(file) for file in sorted(TUNING.glob("*/search.yaml"))}
RANKED = [(file.parent.name, file.stem) for file in sorted(TUNING.glob("*/*.csv"))]


def test_every_grid_is_searched_and_has_its_ranking():
    for key in ("grids", "baselines"):
        named = [(family, name) for family in SEARCHES for name in SEARCHES[family]["search"][key]]
        assert sorted(named) == sorted(RANKED) != []


@pytest.mark.parametrize(("family", "name"), RANKED)
def test_a_baseline_has_the_best_values_of_its_grid(family, name):
    block = family_params({family: PARAMS[family] | SEARCHES[family]}, family)
    grid, settings = block.outline.search.grid_of(name), block.method("baselines", name)[1]
    ranking = pd.read_csv(TUNING / family / f"{name}.csv", dtype=str)
    cells = [tuple(row) for row in ranking[list(grid.values)].to_numpy()]
    assert sorted(cells) == sorted(grid.cells()), "the grid has changed; run `make tuning`"
    used = {key: reduce(getattr, key.split("."), settings) for key in grid.changes(cells[0])}
    tied = ranking.final == ranking.final[0]
    assert used in [
        grid.changes(cell) for cell, is_best in zip(cells, tied, strict=True) if is_best
    ]
