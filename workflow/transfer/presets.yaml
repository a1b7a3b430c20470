# What each preset changes in the transfer block of params.yaml. `rlyard init` applies it.
# In each, both agents get the same number of steps in room 3.
smoke:
  seeds: [0, 1]
  data: {train: {episodes: 2}, test: {episodes: 3}}
  agents:
    residual:
      lanes: 16
      phases:
        - {trains: shared, rooms: [1], steps: 1000}
        - {trains: mixing, rooms: [3], steps: 500}
        - {trains: module, rooms: [3], steps: 500}
    scratch:
      lanes: 16
      phases: [{trains: shared, rooms: [3], steps: 1000}]

long:
  seeds: [0]
  data: {test: {episodes: 1000}}
  agents:
    residual:
      phases:
        - {trains: shared, rooms: [1, 2], steps: 1500000}
        - {trains: module, rooms: [1], steps: 200000}
        - {trains: mixing, rooms: [2], steps: 100000}
        - {trains: module, rooms: [2], steps: 400000}
        - {trains: mixing, rooms: [3], steps: 100000}
        - {trains: module, rooms: [3], steps: 1900000}
    scratch:
      lanes: 128
      phases: [{trains: shared, rooms: [3], steps: 2000000}]

# The paper's shared network, discounts and phases, with each episode counted at its limit.
paper:
  agents:
    residual:
      <<: &original
        hidden: [280, 105, 40]
        discount: 0.995
        gae_lambda: 0.98
        lanes: 20  # a batch holds 20 episodes, once they are short
        horizon: 128
        epochs: 20
        minibatches: 1
        learning_rate: 0.0003
        temperature: 0.03  # not the paper's: see docs/transfer.md
        validate_every: 1000000
      phases:
        - {trains: shared, rooms: [1, 2], steps: 3000000}
        - {trains: module, rooms: [1], steps: 1500000}
        - {trains: mixing, rooms: [2], steps: 500000}
        - {trains: module, rooms: [2], steps: 10500000}
        - {trains: mixing, rooms: [3], steps: 4000000}
        - {trains: module, rooms: [3], steps: 48000000}
    scratch:
      <<: *original
      phases: [{trains: shared, rooms: [3], steps: 52000000}]
