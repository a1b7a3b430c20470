# What each preset changes in the populations block of params.yaml. `rlyard init` applies it.
smoke:
  seeds: [0, 1]
  data:
    train: {worlds: 1, ticks: 30}
    test: {worlds: 3, ticks: 30}
  agents:
    evolver: {ticks: 300, validations: 2}
    bee_q: {flights: 20, validations: 2}

long:
  seeds: [0]
  data: &larger
    train: {worlds: 8, ticks: 1000}
    test: {worlds: 100, ticks: 1000}
  agents:
    evolver: {ticks: 2000000, validations: 40}
    bee_q: {flights: 3000}

# The originals have no budget: their worlds run for as long as somebody watches.
paper:
  data: *larger
  agents:
    evolver: {ticks: 10000000, validations: 100}
