# Tests the source papers' claims on a CPU. `snakemake` writes the verdicts to results/claims.md.
# docs/verdicts.md explains the keys under `claims`. Each tolerance was fixed before the run, but after pilot runs.

tsp:
  seeds: [0, 1, 2]  # each agent is trained once with each

  data:
    train:  # the validation set; training itself draws fresh instances at every step
      distributions: [uniform]           # as in the papers
      sets: [{cities: 20, count: 128}]   # sizes, and how many instances of each
    test:
      distributions: [uniform]           # as in the papers
      sets: [{cities: 20, count: 1000}]  # sizes, and how many instances of each

  train_folders: {}  # folders of TSPLIB files to train on too
  test_folders: {}   # folders of TSPLIB files to test on too

  agents:
    attention:
      kind: attention            # the attention model
      baseline: rollout          # a tour is compared with a frozen copy's, as in the paper
      steps: 2600                # gradient steps
      batch_size: 32             # instances a step
      tours: 8                   # sampled on each instance
      min_cities: 20             # it trains on one size...
      max_cities: 20             # ...as in the paper
      clustered_share: 0.0       # and on uniform cities alone
      learning_rate: 0.007       # at its peak
      entropy_bonus: 0.1         # for varied tours
      final_entropy_share: 0.25  # of that bonus, at the end
      gradient_share: 0.2        # of the moves, sampled for the gradient; 1 is exact
      epoch_steps: 50            # steps between challenges to the baseline policy
      challenge_instances: 256   # held-out instances in a challenge
      validations: 5             # points on the learning curve
      network: {width: 32, layers: 3, heads: 2, hidden: 64, mean_context: true}
    attention_shared:
      kind: attention            # the attention model
      baseline: shared           # an instance's tours are each other's baseline
      steps: 4700                # gradient steps
      batch_size: 32             # instances a step
      tours: 12                  # sampled on each instance
      min_cities: 20             # it trains on one size...
      max_cities: 20             # ...as in the paper
      clustered_share: 0.0       # and on uniform cities alone
      learning_rate: 0.006       # at its peak
      entropy_bonus: 0.2         # for varied tours
      final_entropy_share: 0.3   # of that bonus, at the end
      gradient_share: 0.15       # of the moves, sampled for the gradient; 1 is exact
      validations: 5             # points on the learning curve
      network: {width: 64, layers: 3, heads: 4, hidden: 128, mean_context: false}
    pomo:
      kind: pomo                 # POMO: tours from many starts are each other's baseline
      steps: 2700                # gradient steps
      batch_size: 24             # instances a step
      starts: 20                 # one tour from each city
      min_cities: 20             # it trains on one size...
      max_cities: 20             # ...as in the paper
      clustered_share: 0.0       # and on uniform cities alone
      learning_rate: 0.007       # at its peak
      leader_bonus: 2.0          # extra weight on an instance's best tour
      entropy_bonus: 0.15        # for varied tours
      gradient_share: 0.15       # of the moves, sampled for the gradient; 1 is exact
      validations: 5             # points on the learning curve
      network: {width: 32, layers: 3, heads: 2, hidden: 64}

  baselines:
    local_search: {kind: local_search, kicks_per_city: 0}  # one descent, which is the nearest in time to a network's pass

  evaluation:
    rollouts: 20  # the most starts
    decodings: {attention: [greedy], pomo: [greedy, all_starts]}  # by kind of agent

  claims:
    rollout_baseline:
      <<: &kool
        source: The attention model (Kool, van Hoof and Welling, ICLR 2019)
        scaled_down: >-
          The paper trains a network of width 128 on 128 million instances. Ours have widths of 32 and 64, and see 83,000 and
          150,000. They sample several tours on each, and have the aids that docs/tsp.md lists. The shared baseline is not the paper's.
        figure: 0.34%
        tasks: [uniform20]
        metric: gap
        rival: local_search
      says: The attention model's greedy tour of 20 cities is near the optimum
      method: attention/greedy
      under: 2
    shared_baseline:
      <<: *kool
      says: With a shared baseline, the attention model comes near its paper's gap
      method: attention_shared/greedy
      under: 0.6
    all_starts:
      source: POMO (Kwon et al., NeurIPS 2020)
      scaled_down: >-
        The paper's network has a width of 128 and 6 layers, and trains on a GPU. Ours has 32 and 3, and sees 65,000
        instances, with the aids that docs/tsp.md lists.
      says: POMO's best tour over all starts is nearly optimal at 20 cities
      figure: 0.04% (Table 2)
      tasks: [uniform20]
      metric: gap
      method: pomo/all_starts
      under: 0.25
      rival: local_search

bbo:
  seeds: [0, 1, 2]  # each agent is trained once with each

  data:
    train:
      budget: 20000        # evaluations an episode
      dimensions: [10]     # as in the papers
      bbob_functions: all  # but for those that are held out
      held_out: difficult  # the papers' split: train on 8 functions, and test on the other 16
      bbob_instances: 50   # of each function
      cec_classes: [2, 3]  # each is a task
      cec_instances: 1024  # of each class
      validation: 8        # an agent's validation instances
    test:
      budget: 20000        # evaluations on BBOB, as in RLDE-AFL's paper
      cec_budget: 200000   # and on CEC's classes, as in GLEET's
      dimensions: [10]     # as in the papers
      bbob_functions: [4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 18, 19, 20, 22, 23, 24]
      held_out: difficult  # these same 16 form the task bbob_unseen
      bbob_instances: 5    # of each function
      cec_classes: [2, 3, 4, 5, 6, 7, 8, 9, 10]
      cec_instances: [30, 30, 12, 12, 12, 12, 12, 12, 12]  # of each class; most claims are on the first two

  train_folders: {}  # this family reads no folders
  test_folders: {}   # likewise

  agents:
    gleet:
      kind: gleet           # GLEET: learns how far each particle trusts its own best
      trains_on: [cec3]     # tasks of data.train
      tasks: &cec [cec2, cec3, cec4, cec5, cec6, cec7, cec8, cec9, cec10]  # those that it is scored on
      batches: 30           # of episodes
      functions: 1          # in a batch
      episodes: 64          # on each of them; these are each other's baseline
      hold: 0.25            # the share of a run for which one decision holds
      parameter_noise: 1.0  # of the shared noise on means and spreads
      validations: 1        # points on the validation curve
      ppo: {learning_rate: 0.008, gae_lambda: 1.0}
    gleet_cec2: {extends: gleet, trains_on: [cec2], tasks: [cec2]}
    gleet_bbob:
      extends: gleet        # its settings but for these
      trains_on: [bbob]     # tasks of data.train
      tasks: [bbob]         # those that it is scored on
      batches: 20           # of episodes
      functions: 4          # in a batch
      episodes: 16          # on each of them
      backbone: {boundary: clip, speed_limit: 0.1}  # MetaBox's swarm
    rlde_afl:
      kind: rlde_afl        # RLDE-AFL: learns to pick differential evolution's operators
      trains_on: [bbob]     # tasks of data.train
      tasks: [bbob]         # those that it is scored on
      batches: 40           # of episodes
      validations: 1        # points on the validation curve
      ppo: {learning_rate: 0.01, own_credit: 0.8, final_own_credit: 0.3}
      backbone:
        mutations:          # the pool to choose from
          [best_1, best_2, rand_1, rand_2, current_to_best, rand_to_best, current_to_rand,
           current_to_pbest, jade, current_to_rand_archive]

  baselines:
    pso: {kind: pso, exploration_weight: 0.5, tasks: *cec}               # the rival in GLEET's paper
    # These two have the best values of the grids in benchmarks/tuning/replication/bbo.
    constant_cec2: {kind: pso, exploration_weight: 0.8, tasks: [cec2]}   # one fixed weight
    constant_cec3: {kind: pso, exploration_weight: 0.95, tasks: [cec3]}  # likewise
    switching_rule: {kind: pso, exploration_weight: 0.95, switch_at: 0.6, late_weight: 0.35}  # one weight, then another
    l_shade: {kind: shade, population: 180, final_population: 4, memory: 5, archive: 1.4, tasks: *cec, most_seeds: 1}  # its paper's size
    shade_100: {kind: shade, population: 100, final_population: 100, memory: 100, tasks: [bbob]}  # as in SHADE's paper
    tuned_shade: {kind: shade, population: 40, final_population: 40, elite_share: 0.05, tasks: [bbob]}

  evaluation: {runs: 1}  # on each instance, for each seed

  controls: {gleet: [switching_rule], gleet_cec2: [switching_rule]}  # the same swarm, with nothing learned

  claims:
    against_pso:
      <<: &gleet
        source: GLEET (Ma et al., GECCO 2024)
        scaled_down: >-
          The tests have the paper's 10 variables and 200,000 evaluations, but 30 instances of cec2 and cec3, and 12 of each other class.
          The paper trains an agent for each class. Here one agent, trained on cec3 at 20,000 evaluations, runs cec2 to cec10,
          and a second is trained on cec2. They have a smaller network, and decide four times in a run.
          switching_rule changes the swarm's weight once, at a fixed time. It was not tuned at this budget. Each class's constant
          weight was tuned, on validation instances.
        figure: None; this check is ours
        metric: log_error
        measure: gain
      says: GLEET cuts the mean error of particle swarm optimisation
      figure: 35% (second-hand)
      tasks: *cec
      metric: error
      method: gleet
      measure: percent_gain
      against: pso
      at_least: 25
      rival: switching_rule
    learns_cec2:
      {<<: *gleet, says: GLEET beats its untrained self on cec2, tasks: [cec2], method: gleet_cec2,
       against: gleet_cec2/untrained, rival: switching_rule}
    learns_cec3:
      {<<: *gleet, says: GLEET beats its untrained self on cec3, tasks: [cec3], method: gleet,
       against: gleet/untrained, rival: switching_rule}
    constant_cec2:
      {<<: *gleet, says: GLEET beats the best constant weight on cec2, tasks: [cec2], method: gleet_cec2,
       against: constant_cec2, rival: l_shade}
    constant_cec3:
      {<<: *gleet, says: GLEET beats the best constant weight on cec3, tasks: [cec3], method: gleet,
       against: constant_cec3, rival: l_shade}

    against_shade:
      <<: &rlde_afl
        source: RLDE-AFL (Guo et al., GECCO 2025)
        scaled_down: >-
          The protocol is the paper's: BBOB at 10 variables and 20,000 evaluations, with 8 functions for training and 16 for the test.
          The network is smaller, has 10 of the 14 mutations, and trains by the recipe of docs/bbo.md. The settings of tuned_shade
          were chosen on other instances of the 16 test functions, which favours it. shade_100 has the 100 individuals and the
          memory of 100 of SHADE's paper. With rlyard's default memory of 6 it is far stronger, and beats rlde_afl.
        figure: A win; only its direction is tested
        tasks: [bbob_unseen]
        metric: log_error
        method: rlde_afl
        measure: gain
      says: RLDE-AFL beats SHADE of 100 individuals on unseen functions
      against: shade_100
      rival: tuned_shade
    learns:
      <<: *rlde_afl
      says: RLDE-AFL beats its untrained self on unseen functions
      figure: None; this check is ours
      against: rlde_afl/untrained

    table_gleet:
      <<: &metabox
        source: MetaBox-v2 (Ma et al., NeurIPS 2025)
        scaled_down: >-
          These rows ask whether our errors are of the published size, so one that is far smaller is a miss too. The agents are
          ours, trained briefly, and not MetaBox's. The table was extracted from the PDF's text, whose headings come out in
          reverse order, and has not been checked against the printed page.
        figure: Mean errors on 16 functions (Table 3, second-hand)
        tasks: [bbob_unseen]
        metric: error
        measure: matches
        factor: 3
        at_least: 12
      says: GLEET's errors on BBOB are those that MetaBox reports
      method: gleet_bbob
      published:
        {f4: 40.76, f6: 0.01389, f7: 0.8666, f8: 4.927, f9: 5.442, f10: 278, f11: 5.355, f12: 1.007,
         f13: 4.464, f14: 0.000113, f18: 2.137, f19: 0.8624, f20: 1.481, f22: 8.632, f23: 0.4839, f24: 27.17}
    table_rlde_afl:
      <<: *metabox
      says: RLDE-AFL's errors on BBOB are those that MetaBox reports
      method: rlde_afl
      published:
        {f4: 36.02, f6: 0.0286, f7: 4.975, f8: 3.941, f9: 3.484, f10: 570.4, f11: 5.803, f12: 2.153,
         f13: 11.36, f14: 0.0001487, f18: 4.166, f19: 2.535, f20: 1.397, f22: 5.452, f23: 1.199, f24: 32.31}
    table_shade:
      <<: *metabox
      says: SHADE's errors on BBOB are those that MetaBox reports
      method: shade_100
      published:
        {f4: 28.04, f6: 0.001746, f7: 0.01807, f8: 3.934, f9: 4.642, f10: 209.4, f11: 0.2785, f12: 76.54,
         f13: 1.442, f14: 0.0002721, f18: 0.2649, f19: 2.238, f20: 1.338, f22: 1.155, f23: 1.553, f24: 42.48}

hls:
  seeds: [0, 1, 2, 3, 4]  # each agent is trained once with each

  data:
    train:              # every twelfth graph is kept for validation
      sets:             # the paper's generator, and graphs like signal-processing code
        - {generator: layered, count: 120, operations: [10, 50]}
        - {generator: kernel, count: 360, operations: [15, 150]}
      passes: 10        # of the search for a reference
      proof_work: 0.002  # CP-SAT's limit for a graph, in its deterministic seconds
    test:
      sets: [{generator: layered, count: 100, operations: [10, 50]}]  # stands in for ExPRESS
      passes: 150       # of the search for a reference
      proof_work: 0.05  # a reference not proven by then is labelled best known

  train_folders: {}  # folders of DOT files to train on too
  test_folders: {}   # name the ExPRESS graphs here, as in {express: ../express}

  agents:
    move:
      kind: move            # learns which operation to delay by a cycle
      warm_steps: 200       # of imitating exact schedules
      steps: 250            # of REINFORCE, after those
      rollouts: 6           # on each graph
      learning_rate: 0.006  # at its peak, in each of the two phases
      validations: 5        # points on the learning curve

  baselines:
    asap: {kind: unconstrained, start: earliest}  # ignores the units
    force_directed: {kind: force_directed}        # spreads each class's expected load evenly
    entropy_directed: {kind: entropy_directed}    # moves operations while that evens out the load
    two_way_list: {kind: list, two_way: true}     # list scheduling, forwards and backwards

  evaluation: {}  # its one setting is for another agent

  claims:
    against_asap:
      <<: &chen_and_shen
        source: The learned scheduler (Chen and Shen, ICCAD 2019)
        scaled_down: >-
          A small graph network stands for the paper's convolutional one, and takes 450 steps on 440 graphs,
          where the authors' code makes 1,000 passes over 3,000. We had only the abstract and the code. The gap is from the best
          schedule that a search and CP-SAT find, which is not always proven optimal. The abstract claims no win over list scheduling.
          Graphs above 400 operations, of which ExPRESS has two, are left out. An instance is one graph, as a mean over three deadlines.
        tasks: [express]
        stand_in: [layered]
        method: move/greedy
        rival: two_way_list
      says: The learned scheduler needs far fewer units than ASAP
      figure: Up to 74%
      metric: units
      measure: percent_gain
      against: asap
      at_least: 65
    near_optimal:
      <<: *chen_and_shen
      says: The learned scheduler is close to the optimum
      figure: A "very small" gap
      metric: excess
      under: 5
    entropy_directed:
      source: Entropy-directed scheduling (Shen, Chen and Xiao, IEEE TCAD)
      scaled_down: >-
        Nothing is learned here. The abstract gives only a best case, so the test is of the direction, with our own
        versions of both methods. Its claim of speed is not tested. Graphs above 400 operations are left out here too.
      says: Entropy-directed scheduling needs fewer units than force-directed
      figure: Up to 68%
      tasks: [express]
      stand_in: [layered]
      metric: units
      method: entropy_directed
      measure: percent_gain
      against: force_directed
      rival: two_way_list

transfer:
  seeds: [0, 1, 2]  # each agent is trained once with each

  data:
    train: {seed: 0, episodes: 32}  # of each room, in a validation
    test: {seed: 0, episodes: 64}   # of each room; drawn apart from those

  train_folders: {}  # this family reads no folders
  test_folders: {}   # likewise

  agents:
    residual:
      kind: residual         # PPO on a shared network, to which phases may add modules
      phases:                # 440,000 steps in the first two rooms, then 150,000 in the third
        - {trains: shared, rooms: [1, 2], steps: 300000}
        - {trains: module, rooms: [1], steps: 40000}
        - {trains: mixing, rooms: [2], steps: 20000}
        - {trains: module, rooms: [2], steps: 80000}
        - {trains: mixing, rooms: [3], steps: 20000}
        - {trains: module, rooms: [3], steps: 130000}
      learning_rate: 0.0015  # of Adam
      validate_every: 150000  # steps between points on the learning curve
    scratch:
      kind: residual         # with one phase it is a single network
      phases: [{trains: shared, rooms: [3], steps: 150000}]  # as many in that room
      lanes: 32              # few, or no episode would be long enough to find the goal by chance
      learning_rate: 0.0015  # of Adam
      validate_every: 150000  # steps between points on the learning curve
    scratch_longer:
      extends: scratch       # its settings but for these
      phases: [{trains: shared, rooms: [3], steps: 590000}]  # as many as residual has in all rooms

  baselines:
    breadth_first: {kind: breadth_first}  # shortest paths, given the map and the keys' places

  evaluation: {}  # it has no settings

  claims:
    faster:
      source: Policy Residual Representation (Zhou et al., IJCAI 2019)
      scaled_down: >-
        Both agents get 150,000 steps in the new room, where the paper's phases allow up to 52 million. That budget was chosen on
        validation curves, as one at which a single network has yet to learn the room. scratch_longer is that network with as many
        steps as residual has in all three rooms. The paper's other rivals and tasks are not tested.
      says: Residual policies from earlier rooms do better in a new one than a fresh network, at 150,000 steps
      figure: No figure in the abstract
      tasks: [keys_3]
      metric: steps
      method: residual
      measure: percent_gain
      against: scratch
      rival: scratch_longer

graph:
  seeds: [0, 1, 2, 3, 4]  # each agent is trained once with each

  data:
    train:
      seed: 0  # of the graphs
      cases: {small: {graphs: 300, nodes: 30, injected: 2, edges: 3}}  # every fifth is for validation
    test:
      seed: 0  # of the graphs; never the same ones as in training
      cases: {large: {graphs: 30, nodes: 90, injected: 3, edges: 6}}   # larger than in training

  train_folders: {}  # this family reads no folders
  test_folders: {}   # likewise

  agents:
    dqn:
      kind: dqn             # deep Q-learning of each edge's source, then its target
      steps: 20000          # in the environment
      lanes: 32             # episodes that run side by side
      replay: 20000         # steps that are remembered
      batch_size: 64        # remembered steps in an update
      discount: 1.0         # of later rewards
      n_steps: 1            # real rewards in a target
      target_every: 50      # updates between those of the target network
      final_epsilon: 0.1    # the chance of a random action, after the annealing
      learning_rate: 0.005  # at its peak

  baselines:
    random: {kind: random}  # edges drawn at random
    greedy: {kind: greedy}  # adds the edge that harms the classifier most, one at a time

  evaluation: {}  # it has no settings

  claims:
    harms_more:
      source: Node injection, NIPA (Sun et al., WWW 2020)
      scaled_down: >-
        This is a weaker claim than the paper's, which is to beat the attacks of its day on benchmark graphs. Ours are generated
        graphs of 90 nodes. The classifier is frozen, where the paper poisons its training, and the agent chooses no labels.
      says: Learned node injection harms a classifier more than random injection
      figure: No figure in the abstract
      tasks: [large]
      metric: accuracy_lost
      method: dqn
      measure: gain
      against: random
      rival: greedy
