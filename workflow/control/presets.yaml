# What each preset changes in the control block of params.yaml. `rlyard init` applies it.
smoke:
  seeds: [0, 1]
  data: {train: {episodes: 2}, test: {episodes: 3}}
  agents:
    q_learning: &table {steps: 20000, validations: 2}
    n_step_q: *table
    monte_carlo: *table
    model_based: *table
    dqn:
      steps: 1500
      validations: 1
      overrides: {CartPole-v1: {steps: 1500, validations: 1}}
    reinforce: &network {steps: 2000, validations: 2}
    cross_entropy: *network
    ppo: {steps: 1024, epochs: 2, validations: 1}

# Needs the extra `minatar`.
long:
  seeds: [0]
  data:
    train: &with_minatar
      episodes: 32
      tasks:
        Acrobot-v1: {}
        minatar_breakout: {id: MinAtar/Breakout-v1}
    test: {<<: *with_minatar, episodes: 200}
  agents:
    q_learning: &thorough {steps: 30000000, slow_steps: 3000000}
    n_step_q: *thorough
    monte_carlo: *thorough
    model_based: {steps: 5000000, slow_steps: 1000000}
    dqn:
      steps: 400000
      anneal_steps: 40000
      learning_rate: 0.002
      validations: 20
      overrides:
        minatar_breakout: {hidden: [128], batch_size: 64, reward_scale: 1, learning_rate: 0.001}

# Each source's settings on its own tasks, with budgets in steps where it counts episodes. A preset is
# merged into params.yaml, so this one restates every override that is there.
# Needs the extra `atari`, and 7 GB for Breakout's replay.
paper:
  data:
    train: &with_atari
      tasks:
        atari_breakout: {id: ALE/Breakout-v5, frames: 4, max_steps: 27000, test_epsilon: 0.05}
    test: {<<: *with_atari, episodes: 100}
  agents:
    q_learning:
      <<: &episodes  # 20,000 of FrozenLake and 1,000 of Taxi, each counted at its limit
        steps: 2000000
        epsilon: 1.0
        final_epsilon: 0.01
        overrides: &limits {FrozenLake8x8-v1: {steps: 4000000}, Taxi-v4: {steps: 200000}}
      discount: 0.99
      learning_rate: 0.2
      final_learning_rate: 0.2
      overrides:
        <<: *limits
        wells:
          {discount: 0.9, epsilon: 0.3, final_epsilon: 0.001, learning_rate: 0.7, final_learning_rate: 0.7}
    n_step_q:
      {<<: *episodes, n_steps: 8, discount: 0.99, learning_rate: 0.1, final_learning_rate: 0.1}
    monte_carlo: {<<: *episodes, discount: 0.95, learning_rate: 0.01, final_learning_rate: 0.01}
    reinforce:
      <<: &pole
        hidden: [32, 32]
        learning_rate: 0.01
        schedule: constant
        gradient_clip: &never 1000000.0
        overrides: {CartPole-v1: {stop_at: null}}
      discount: 0.99
    cross_entropy: {<<: *pole, episodes: 20, percentile: 70.0}
    ppo:  # Schulman et al. (2017), table 3
      {steps: 1000000, lanes: 1, horizon: 2048, epochs: 10, minibatches: 32, discount: 0.99,
       gae_lambda: 0.95, clip: 0.2, entropy_bonus: 0.0, spread: 1.0, hidden: [64, 64],
       learning_rate: 0.0003, schedule: constant, gradient_clip: *never, validations: 20}
    dqn:
      tasks: [CartPole-v1, snake, car_following, atari_breakout]
      lanes: 1
      update_every: 1
      n_steps: 1
      double: false
      duelling: false
      huber: *never  # so the loss is squared
      target_rate: 1.0
      epsilon: 1.0
      reward_scale: 1
      reward_clip: null
      optimiser: adam
      schedule: constant
      gradient_clip: *never
      overrides:
        CartPole-v1:
          steps: 200000
          hidden: [32, 32]
          replay: 100
          warm_up: 10
          batch_size: 10
          discount: 0.9
          n_steps: 1
          learning_rate: 0.01
          target_every: 1
          anneal_steps: 10000
          final_epsilon: 0.01
          validations: 20
          stop_at: null
        snake:
          steps: 500000
          hidden: [64, 64]
          replay: 100000
          warm_up: 64
          batch_size: 64
          discount: 0.99
          reward_scale: 1
          reward_clip: null
          learning_rate: 0.0005
          target_every: 1
          target_rate: 0.001
          anneal_steps: 100000
          final_epsilon: 0.01
        car_following:
          steps: 5000000
          hidden: [10, 10]
          replay: 2500
          warm_up: 5000
          batch_size: 32
          discount: 0.8
          reward_scale: 1
          learning_rate: 0.002
          target_every: 10000
          anneal_steps: 5000000
          final_epsilon: 0.23
        atari_breakout:
          steps: 1750000
          hidden: [512]
          replay: 1000000
          warm_up: 50000
          update_every: 4
          batch_size: 32
          discount: 0.99
          huber: 1.0
          learning_rate: 0.00025
          target_every: 2500
          anneal_steps: 1000000
          final_epsilon: 0.1
          reward_clip: 1
          validations: 7
