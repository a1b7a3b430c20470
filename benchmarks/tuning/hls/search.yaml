# The grids behind the rankings in this folder. `make tuning` searches them. To search them in a
# study of your own, copy this block into its hls block.
search:
  seeds: [0, 1, 2]  # each cell runs once with each
  baselines: [sampled_list, iterated_list]
  grids:  # by baseline: the values to try
    sampled_list: {values: {noise: [0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0]}}  # ranked by excess
    iterated_list: {values: {noise: [0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0]}}  # ranked by excess
