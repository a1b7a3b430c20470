# The stages of the populations. A stage lists only the params and the source that it uses.
vars:
  - ../../params.yaml

stages:
  generate:
    foreach: [train, test]
    do:
      wdir: ../..
      cmd: sh workflow/stage generate populations ${item}
      params:
        - populations.data.${item}
      deps:
        - workflow/stage
        - src/rlyard/contract.py
        - src/rlyard/study/stage
        - src/rlyard/families/populations/__init__.py
        - src/rlyard/families/populations/generate.py
      outs:
        - data/populations/${item}/generated/settings.json
        - data/populations/${item}/generated/receipt.json
      meta: {priority: 2}

  # A matrix cannot look up an agent's `kind`, so this stage stands in for the agent's file.
  pin:
    foreach: ${populations.agents}
    do:
      wdir: ../..
      cmd: sh workflow/stage pin populations ${key}
      params:
        - populations.agents.${key}
      deps:
        - src/rlyard/families/populations/agents/${item.kind}.py
        - workflow/stage
        - src/rlyard/contract.py
        - src/rlyard/study/stage
        - src/rlyard/families/populations/__init__.py
      outs:
        - results/populations/agents/${key}/receipt.json
      meta: {priority: 2}

  train:
    matrix:
      agent: ${populations.agents}
      seed: ${populations.seeds}
    wdir: ../..
    cmd: sh workflow/stage train populations ${item.agent} ${item.seed}
    params:
      - populations.agents.${item.agent}
      - populations.train_folders
    deps: &trainer
      - data/populations/train
      - results/populations/agents/${item.agent}/receipt.json
      - workflow/stage
      - src/rlyard/contract.py
      - src/rlyard/study/stage
      - src/rlyard/families/populations/__init__.py
      - src/rlyard/families/populations/bees.py
      - src/rlyard/families/populations/generate.py
      - src/rlyard/families/populations/life/controllers.py
      - src/rlyard/families/populations/life/evolution.py
      - src/rlyard/families/populations/life/physics.py
      - src/rlyard/families/populations/life/trials.py
      - src/rlyard/families/populations/life/world.py
      - src/rlyard/files/animation.py
      - src/rlyard/learn/weights.py
    outs:
      - results/populations/agents/${item.agent}/${item.seed}/weights.safetensors
      - results/populations/agents/${item.agent}/${item.seed}/curve.csv
      - results/populations/agents/${item.agent}/${item.seed}/timings.json
      - results/populations/agents/${item.agent}/${item.seed}/receipt.json
    meta: &needs {priority: 1, minutes: 1440}

  # The search over settings. It has no stages while populations.search.agents is empty.
  cell:
    matrix:
      agent: ${populations.search.agents}
      row: ${populations.search.rows.values}
      column: ${populations.search.columns.values}
      seed: ${populations.search.seeds}
    wdir: ../..
    cmd: sh workflow/stage cell populations ${item.agent} ${item.row} ${item.column} ${item.seed}
    params:
      - populations.agents.${item.agent}
      - populations.train_folders
      - populations.search.rows.setting
      - populations.search.columns.setting
    deps: *trainer
    outs:
      - results/populations/agents/${item.agent}/cells/${item.row},${item.column}/${item.seed}
    meta: *needs

  rank:
    foreach: ${populations.search.agents}
    do:
      wdir: ../..
      cmd: sh workflow/stage rank populations ${item}
      params: [populations.search]
      deps:
        - results/populations/agents/${item}/cells
        - src/rlyard/report
        - workflow/stage
        - src/rlyard/contract.py
        - src/rlyard/study/stage
        - src/rlyard/families/populations/__init__.py
      outs:
        - results/populations/agents/${item}/search/ranking.csv
        - results/populations/agents/${item}/search/heat_map.png
        - results/populations/agents/${item}/search/receipt.json

  evaluate:
    matrix:
      agent: ${populations.agents}
      seed: ${populations.seeds}
    wdir: ../..
    cmd: sh workflow/stage evaluate populations ${item.agent} ${item.seed}
    params:
      - populations.evaluation
      - populations.test_folders
    deps:
      - data/populations/test
      - results/populations/agents/${item.agent}/receipt.json
      - results/populations/agents/${item.agent}/${item.seed}/weights.safetensors
      - workflow/stage
      - src/rlyard/contract.py
      - src/rlyard/study/stage
      - src/rlyard/families/populations/__init__.py
      - src/rlyard/families/populations/bees.py
      - src/rlyard/families/populations/evaluate.py
      - src/rlyard/families/populations/generate.py
      - src/rlyard/families/populations/life
      - src/rlyard/families/populations/scoring.py
      - src/rlyard/files/animation.py
      - src/rlyard/learn/weights.py
    outs:
      - results/populations/scores/${item.agent}/${item.seed}/scores.csv
      - results/populations/scores/${item.agent}/${item.seed}/timings.csv
      - results/populations/scores/${item.agent}/${item.seed}/example.gif
      - results/populations/scores/${item.agent}/${item.seed}/receipt.json

  baseline:
    foreach: ${populations.baselines}
    do:
      wdir: ../..
      cmd: sh workflow/stage baseline populations ${key}
      params:
        - populations.baselines.${key}
        - populations.seeds
        - populations.evaluation
        - populations.test_folders
      deps:
        - data/populations/test
        - src/rlyard/families/populations/baselines/${item.kind}.py
        - workflow/stage
        - src/rlyard/contract.py
        - src/rlyard/study/stage
        - src/rlyard/families/populations/__init__.py
        - src/rlyard/families/populations/bees.py
        - src/rlyard/families/populations/generate.py
        - src/rlyard/families/populations/life/controllers.py
        - src/rlyard/families/populations/life/physics.py
        - src/rlyard/families/populations/life/trials.py
        - src/rlyard/families/populations/life/world.py
        - src/rlyard/families/populations/scoring.py
        - src/rlyard/files/animation.py
      outs:
        - results/populations/scores/${key}/scores.csv
        - results/populations/scores/${key}/timings.csv
        - results/populations/scores/${key}/receipt.json

  figures:
    wdir: ../..
    cmd: sh workflow/stage figures populations
    params:
      - populations
    deps:
      - data/populations/test
      - results/populations/agents
      - results/populations/scores
      - src/rlyard/report
      - workflow/stage
      - src/rlyard/contract.py
      - src/rlyard/study/stage
      - src/rlyard/families/populations/__init__.py
      - src/rlyard/families/populations/figures.py
      - src/rlyard/files/animation.py
    outs:
      - results/sections/populations/section.json
      - results/sections/populations/receipt.json
      - results/populations/summary.csv
      - results/populations/report.html
      - results/populations/life.gif
      - results/populations/bees.gif
    plots:
      - results/populations/curves.csv: {cache: false, x: step, y: value, template: scatter}
      - results/populations/figures/scores.png: {cache: false}
      - results/populations/figures/cost.png: {cache: false}
      - results/populations/figures/learning.png: {cache: false}
      - results/populations/figures/worlds.png: {cache: false}
