# What each preset changes in the vrp block of params.yaml. `rlyard init` applies it.
smoke:
  seeds: [0, 1]
  data:
    train:
      sets: &few
        - {generator: capacity, count: 3, customers: [40, 60]}
        - {generator: windows, count: 2, customers: [40, 60]}
      reference_work: 0.2
    test: {sets: *few, reference_work: 0.2}
  agents:
    steered: {steps: 16, customers: [40, 60], least_work: 0.005, most_work: 0.02, validations: 2}
  evaluation: {work: 0.02}

# Three seeds, because benchmarks/results/vrp holds this preset's verdicts.
long:
  data:
    train:
      sets:
        - {generator: capacity, count: 8, customers: [100, 300]}
        - {generator: windows, count: 4, customers: [100, 300]}
    test:
      sets:
        - {generator: capacity, count: 80, customers: [100, 300]}
        - {generator: windows, count: 40, customers: [100, 300]}
  agents:
    steered: {steps: 1500, customers: [100, 300], most_work: 0.6, validations: 1}
  evaluation: {work: 1.0}

# The sizes of Uchoa et al. (2017), at about ten seconds an instance. This runs on CPUs.
paper:
  data:
    train:
      sets:
        - {generator: capacity, count: 32, customers: [100, 1000]}
        - {generator: windows, count: 32, customers: [100, 1000]}
      reference_work: 100
    test:
      sets:
        - {generator: capacity, count: 100, customers: [100, 1000]}
        - {generator: windows, count: 60, customers: [100, 1000]}
      reference_work: 250
  agents:
    steered:
      {steps: 20000, customers: [100, 1000], most_work: 25, learning_rate: 0.04, validations: 10}
  evaluation: {work: 25}
