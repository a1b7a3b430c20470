bandit:
  seeds: [0, 1, 2]
  data:
    train: {machines: 16}
    test: {machines: 24}
  train_folders: {}
  test_folders: {}
  agents:
    averager: {kind: averager, pulls: 400, exploration: 0.3}
    gradient: {kind: gradient, pulls: 400, learning_rate: 0.2}
  baselines:
    first_arm: {kind: first_arm}
  evaluation: {}
  search:
    agents: []
    seeds: [0]
    rows: {setting: learning_rate, values: [0.02, 0.2]}
    columns: {setting: pulls, values: [100, 400]}
    curve: payout
    better: higher
