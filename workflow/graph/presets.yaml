# What each preset changes in the graph block of params.yaml. `rlyard init` applies it.
smoke:
  seeds: [0, 1]
  data:
    train: {cases: {small: {graphs: 10, edges: 2}}}
    test: {cases: {small: {graphs: 4, edges: 2}, large: {graphs: 3, nodes: 40}}}
  agents:
    dqn: {steps: 1500, validations: 2}

long:
  seeds: [0]
  data: &larger
    train:
      cases:
        small: {graphs: 2000}
        large: {graphs: 500, nodes: 90, injected: 3, edges: 6}
    test: {cases: {small: {graphs: 200}, large: {graphs: 200}}}
  agents:
    dqn: {steps: 400000, anneal_steps: 50000, learning_rate: 0.002, width: 64, validations: 20}

# The original's width, annealing and target interval. Its graph is not public.
paper:
  data: *larger
  agents:
    dqn:
      steps: 1200000
      anneal_steps: 600000
      final_epsilon: 0.05
      target_every: 123
      discount: 1.0
      double: false
      learning_rate: 0.001
      schedule: constant
      gradient_clip: &never 1000000.0
      huber: *never  # so the loss is squared
      width: 64
      validations: 50
