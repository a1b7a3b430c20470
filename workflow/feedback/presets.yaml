# What each preset changes in the feedback block of params.yaml. `rlyard init` applies it.
smoke:
  seeds: [0, 1]
  data: {train: {rounds: 1}, test: {rounds: 1}}
  agents: {bayesian: {validations: 2}}

long:
  seeds: [0]
  data:
    train: {colours: 6, pegs: 4, rounds: 1}
    test: {colours: 6, pegs: 4, rounds: 8}
  agents: {bayesian: {ratings: 100000}}

# The original's sizes are the default ones. This plays 1,000 games with each teacher.
paper:
  data: {test: {rounds: 50}}
