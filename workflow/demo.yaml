# The demo's settings. Edit them and run `snakemake` again: only what an edit affects is redone.
# Settings that are not named here have their defaults.

tsp:  # the travelling salesman: find the shortest round trip through some cities
  seeds: [0, 1, 2]  # each agent is trained once with each

  data:
    train:  # the validation set; training itself draws fresh instances at every step
      distributions: [uniform]             # how the cities are placed: uniform or clustered
      sets: [{cities: 50, count: 48}]      # sizes, and how many instances of each
    test:   # the instances that the verdicts rest on
      distributions: [uniform]             # how the cities are placed: uniform or clustered
      sets: [{cities: 50, count: 64}]      # sizes, and how many instances of each

  train_folders: {}  # folders of TSPLIB files to train on too, as in {mine: ../my-maps}
  test_folders: {}   # folders of TSPLIB files to test on too, as in {tsplib: ../tsplib}

  agents:  # the methods that learn
    pomo:
      kind: pomo                 # a neural network that learns from the lengths of its own tours
      steps: 250                 # gradient steps
      batch_size: 12             # instances a step
      learning_rate: 0.007       # at its peak
      starts: 20                 # tours sampled on each instance, from different cities
      leader_bonus: 2.0          # extra weight on an instance's best tour
      entropy_bonus: 0.15        # a reward for varied tours
      min_cities: 12             # each step draws a size from here...
      max_cities: 44             # ...to here
      clustered_share: 0.0       # of the training instances; the rest are uniform
      gradient_share: 0.15       # of the moves, sampled for the gradient; 1 is exact
      validations: 10            # points on the learning curve
      network: {width: 32, layers: 2, heads: 2, hidden: 64}  # a small attention network

  baselines:  # the classical methods
    nearest_neighbour:
      kind: nearest_neighbour    # always go on to the nearest unvisited city
    farthest_insertion:
      kind: farthest_insertion   # insert the city farthest from the tour, where it adds least
    local_search:
      kind: local_search         # improve a tour by small changes; the strongest method here
      kicks_per_city: 5.0        # random changes that it repairs; more give shorter tours

  evaluation:
    rollouts: 50             # the most cities that x8 starts from
    decodings:               # by kind of agent, the ways to get a tour from its network
      pomo: [greedy, x8]     # one tour; and the best from every start on 8 mirror images of the map

  questions:  # what the verdicts are about
    classical: {rival: local_search}  # the method that the best agent has to beat

  controls:  # by method: the baselines that are the same search with nothing learned
    pomo/greedy: [nearest_neighbour]  # it too builds one tour city by city, but by a fixed rule
