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
        - {generator: capacity, count: 24, customers: [100, 500]}
        - {generator: windows, count: 16, customers: [100, 500]}
    test:
      sets:
        - {generator: capacity, count: 150, customers: [100, 1000]}
        - {generator: windows, count: 110, customers: [100, 1000]}
  agents:
    steered:
      {steps: 10000, customers: [100, 400], least_work: 0.05, most_work: 1.0, learning_rate: 0.04,
       facts_rate: 0.2, validations: 1}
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
      {steps: 20000, customers: [100, 1000], least_work: 0.1, most_work: 25, learning_rate: 0.04,
       facts_rate: 0.2, validations: 10}
  evaluation: {work: 25}
