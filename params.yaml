# The study's settings, one block for each family. Edit them and run `snakemake` again: only what
# an edit affects is redone.

tsp:
  seeds: [0, 1, 2]  # each agent is trained once with each

  data:
    train:  # the validation set; training itself draws fresh instances at every step
      seed: 0                              # of the instances
      distributions: [uniform, clustered]  # each is drawn at every size below
      sets:                                # sizes, and how many instances of each
        - {cities: 50, count: 48}
      proof_work: 60                       # CP-SAT's limit for an instance, in its deterministic seconds
    test:
      seed: 0                              # of the instances; never the same ones as above
      distributions: [uniform, clustered]  # each is drawn at every size below
      sets:                                # sizes, and how many instances of each
        - {cities: 20, count: 200}
        - {cities: 50, count: 64}
        - {cities: 100, count: 32}
      proof_work: 60                       # a reference not proven by then is labelled best known

  train_folders: {}  # folders of TSPLIB files to train on too, as in {mine: ../my-maps}
  test_folders: {}   # folders of TSPLIB files to test on too, as in {tsplib: ../tsplib}

  agents:  # for a second configuration of an agent, copy its block under a new name
    attention:
      kind: attention            # the agent's file
      init_from: null            # a weights file to start from
      steps: 120                 # gradient steps
      batch_size: 64             # instances a step
      min_cities: 20             # each step draws a size from here...
      max_cities: 30             # ...to here
      clustered_share: 0.3       # of the generated training instances; the rest are uniform
      folder_share: 0.5          # of the training instances, if train_folders names any
      optimiser: muon            # muon, or adam
      learning_rate: 0.008       # at its peak
      schedule: decay            # decay, or constant
      weight_decay: 0.0          # 0 is off
      gradient_clip: 1.0         # the gradient's largest norm
      gradient_share: 0.5        # of the moves, sampled for the gradient; 1 is exact
      epoch_steps: 15            # steps between challenges to the baseline policy
      challenge_instances: 128   # held-out instances in a challenge
      significance: 0.05         # the baseline is replaced below this p-value
      validations: 6             # points on the learning curve
      network:
        width: 32                # of a city's embedding
        layers: 2                # in the encoder
        heads: 2                 # of attention
        hidden: 64               # of the feed-forward blocks
        norm: layer              # layer, batch or instance
        mean_context: true       # the decoder also sees the mean of all cities
        distance_bias: true      # attention and pointer prefer near cities
        local_geometry: true     # neighbour features, edge scores and look-ahead

    pomo:
      kind: pomo                 # the agent's file
      init_from: null            # a weights file to start from
      steps: 850                 # gradient steps
      batch_size: 12             # instances a step
      starts: 20                 # tours sampled on each instance, from different cities
      leader_bonus: 2.0          # extra weight on an instance's best tour; 0 is plain POMO
      entropy_bonus: 0.15        # for varied tours, in mean edge lengths a nat; 0 is plain POMO
      imitation_share: 0.0       # of the steps, at the start, that imitate local search instead
      min_cities: 12             # each step draws a size from here...
      max_cities: 44             # ...to here
      clustered_share: 0.6       # of the generated training instances; the rest are uniform
      folder_share: 0.5          # of the training instances, if train_folders names any
      optimiser: muon            # muon, or adam
      learning_rate: 0.007       # at its peak
      schedule: decay            # decay, or constant
      weight_decay: 0.0          # 0 is off
      gradient_clip: 1.0         # the gradient's largest norm
      gradient_share: 0.15       # of the moves, sampled for the gradient; 1 is exact
      validations: 10            # points on the learning curve
      network:
        width: 32                # of a city's embedding
        layers: 3                # in the encoder
        heads: 2                 # of attention
        hidden: 64               # of the feed-forward blocks
        norm: layer              # layer, batch or instance
        mean_context: false      # the decoder also sees the mean of all cities
        distance_bias: true      # attention and pointer prefer near cities
        local_geometry: true     # neighbour features, edge scores and look-ahead

  baselines:
    nearest_neighbour:
      kind: nearest_neighbour    # the baseline's file
    farthest_insertion:
      kind: farthest_insertion   # the baseline's file
    local_search:                # the same effort as an agent's local_search decoding
      kind: local_search         # the baseline's file
      kicks_per_city: 1.0        # evaluation.kicks_per_city, plus the price of the policy's pass
    local_search_long:           # the strongest classical method here
      kind: local_search         # the baseline's file
      kicks_per_city: 5.0        # still less CPU time than x8

  evaluation:
    rollouts: 50             # samples, or the most starts; fewer above 200 cities
    kicks_per_city: 0.5      # of the local search that follows a policy's greedy tour
    largest_instance: 1000   # larger files in test_folders are left out, and the report says so
    decodings:               # by kind of agent: greedy, sampling, all_starts, x8, local_search
      attention: [greedy, sampling]                 # as in its paper
      pomo: [greedy, all_starts, x8, local_search]  # as in its paper, and with local search
