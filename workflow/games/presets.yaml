# What each preset changes in the games block of params.yaml. `rlyard init` applies it.
smoke:
  seeds: [0, 1]
  data:
    train: &few {positions: 30, games: {hexus: {most_moves: 7}}}
    test: *few
  agents:
    self_play:
      games: 2000
      validations: 2
      overrides: {connect_four_4x4: {games: 2000}, hexus: {games: 2000}}
  baselines: {search: {depth: 3}}
  evaluation: {matches: 5, search_depth: 2}

long:
  seeds: [0]
  data:
    train: &many {positions: 5000, games: {hexus: {most_moves: 11}}}
    test: *many
  agents:
    self_play:
      games: 5000000
      overrides: {connect_four_4x4: {games: 20000000}, hexus: {games: 20000000}}
  baselines: {search: {depth: 8}}
  evaluation: {matches: 500}
  search: &chomp
    agents: [brief_chomp]
    seeds: [0, 1, 2]
    rows: {setting: epsilon, values: [0.009, 0.01, 0.09, 0.1, 0.2]}
    columns: {setting: learning_rate, values: [0.09, 0.1, 0.2, 0.25, 0.3]}
    curve: chomp/optimal_moves
    better: higher

# The original's budget and settings.
paper:
  agents:
    self_play:
      games: 10000
      overrides:
        connect_four_4x4: {games: 10000, epsilon: 0.5, learning_rate: 0.5}
        hexus: {games: 10000, epsilon: 0.5, learning_rate: 0.25}
        connect_four: {epsilon: 0.5, learning_rate: 0.5, window: 1}
    brief_chomp: {games: 10000}
  search: *chomp
