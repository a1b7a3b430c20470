"""The study's baselines have the values that their searches found best."""

from functools import reduce

import pandas as pd
import pytest
from studies import CHECKOUT

from rlyard.study.stage.params import family_params, read_params

PARAMS = read_params(CHECKOUT / "params.yaml")
GRIDS = [(family, name) for family in PARAMS for name in PARAMS[family]["search"].get("grids", {})]


@pytest.mark.parametrize(("family", "name"), GRIDS)
def test_a_baseline_has_the_best_values_of_its_grid(family, name):
    block = family_params(PARAMS, family)
    grid, settings = block.outline.search.grid_of(name), block.method("baselines", name)[1]
    ranking = pd.read_csv(CHECKOUT / f"benchmarks/tuning/{family}/{name}.csv", dtype=str)
    cells = [tuple(row) for row in ranking[list(grid.values)].to_numpy()]
    assert sorted(cells) == sorted(grid.cells()), "the grid has changed; run `make tuning`"
    used = {key: reduce(getattr, key.split("."), settings) for key in grid.changes(cells[0])}
    tied = ranking.final == ranking.final[0]
    assert used in [
        grid.changes(cell) for cell, is_best in zip(cells, tied, strict=True) if is_best
    ]
