# The grids behind the rankings in this folder. `make tuning` searches them. To search them in a
# study of your own, copy this block into its populations block.
search:
  seeds: [0]  # each cell runs once with each
  baselines: [forager, hunter]
  grids:  # by baseline: the values to try
    forager:
      by: herbivores/gain  # what ranks the cells
      values:              # every combination is tried
        turn: [0.15, 0.3, 0.45, 0.8]         # radians a tick
        speed: [4.0, 4.9, 6.0, 8.0]          # from 5 on it flies, and touches nothing
        feeding_speed: [0.0, 1.0, 2.0, 4.0]  # 0 stands still
    hunter:
      by: predators/gain  # what ranks the cells
      values:             # every combination is tried
        turn: [0.1, 0.2, 0.4, 0.8]           # radians a tick
        speed: [2.0, 3.0, 4.0, 4.9]          # from 5 on it flies, and touches nothing
        feeding_speed: [0.0, 0.5, 1.0, 2.0]  # 0 stands still
