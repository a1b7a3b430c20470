# What each preset changes in the hls block of params.yaml. `rlyard init` applies it.
smoke:
  seeds: [0, 1]
  data:
    train:
      sets:
        - {generator: kernel, count: 13, operations: [15, 30]}
        - {generator: scarce, count: 6, operations: [20, 30]}
    test:
      sets:
        - {generator: kernel, count: 6, operations: [20, 50]}
        - {generator: layered, count: 4, operations: [10, 30]}
        - {generator: scarce, count: 3, operations: [50, 100]}
      passes: 20
  agents:
    priority: &brief {warm_steps: 4, steps: 6, validations: 2}
    move: *brief
  evaluation: {passes: 5}

long:
  seeds: [0]
  data:
    train:
      sets:
        - {generator: layered, count: 120, operations: [10, 50]}
        - {generator: kernel, count: 1400, operations: [15, 220]}
        - {generator: scarce, count: 700, operations: [40, 320]}
        - {generator: scarce_varied, count: 250, operations: [30, 200]}
    test:
      sets:
        - {generator: kernel, count: 80, operations: [20, 300]}
        - {generator: layered, count: 100, operations: [10, 50]}
        - {generator: scarce, count: 24, operations: [200, 1000]}
        - {generator: scarce_varied, count: 12, operations: [200, 1000]}
  agents:
    priority: {steps: 1800, batch_size: 12, learning_rate: 0.004, validations: 4}
    move: {warm_steps: 400, steps: 700, learning_rate: 0.004, validations: 8}

# The data and budgets of Chen and Shen (2019). Their convolutional network is not built: it has a
# fixed size, and cannot see edges.
paper:
  data:
    train:
      sets: [{generator: layered, count: 3500, operations: [10, 50]}]
      proof_work: 10
    test:
      sets: [{generator: layered, count: 1500, operations: [10, 50]}]
      proof_work: 10
  agents:
    move: &original
      warm_steps: 100000
      steps: 94000  # 1,000 passes over 3,000 graphs
      batch_size: 32
      rollouts: 1
      baseline: none
      optimiser: adam
      learning_rate: 0.001
      schedule: constant
      gradient_clip: 1000000.0  # the paper does not clip
      validations: 100
      network: {width: 256, layers: 6}
    priority: *original
