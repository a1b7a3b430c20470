# The stages of control. A stage lists only the params and the source that it uses.
vars:
  - ../../params.yaml

stages:
  generate:
    foreach: ${control.data}
    do:
      wdir: ../..
      cmd: sh workflow/stage generate control ${key}
      params:
        - control.data.${key}
      deps:
        - ${item.own_file}
        - workflow/stage
        - src/rlyard/contract.py
        - src/rlyard/study/stage
        - src/rlyard/families/control/__init__.py
        - src/rlyard/families/control/envs
        - src/rlyard/families/control/generate.py
        - src/rlyard/families/control/settings.py
        - src/rlyard/families/control/tabular/model.py
        - src/rlyard/families/control/tasks.py
        - src/rlyard/files/animation.py
        - src/rlyard/learn/parts.py
      outs:
        - data/control/${key}/generated/tasks.json
        - data/control/${key}/generated/models.safetensors
        - data/control/${key}/generated/own.py
        - data/control/${key}/generated/receipt.json
      meta: {priority: 2}

  # A matrix cannot look up an agent's `kind`, so this stage stands in for the agent's file.
  pin:
    foreach: ${control.agents}
    do:
      wdir: ../..
      cmd: sh workflow/stage pin control ${key}
      params:
        - control.agents.${key}
      deps:
        - src/rlyard/families/control/agents/${item.kind}.py
        - workflow/stage
        - src/rlyard/contract.py
        - src/rlyard/study/stage
        - src/rlyard/families/control/__init__.py
        - src/rlyard/families/control/settings.py
      outs:
        - results/control/agents/${key}/receipt.json
      meta: {priority: 2}

  train:
    matrix:
      agent: ${control.agents}
      seed: ${control.seeds}
    wdir: ../..
    cmd: sh workflow/stage train control ${item.agent} ${item.seed}
    params:
      - control.agents.${item.agent}
      - control.train_folders
    deps: &trainer
      - data/control/train
      - results/control/agents/${item.agent}/receipt.json
      - workflow/stage
      - src/rlyard/contract.py
      - src/rlyard/study/stage
      - src/rlyard/families/control/__init__.py
      - src/rlyard/families/control/envs
      - src/rlyard/families/control/episodes.py
      - src/rlyard/families/control/monitors.py
      - src/rlyard/families/control/neural
      - src/rlyard/families/control/policies.py
      - src/rlyard/families/control/scoring.py
      - src/rlyard/families/control/settings.py
      - src/rlyard/families/control/tabular
      - src/rlyard/families/control/tasks.py
      - src/rlyard/files/animation.py
      - src/rlyard/learn/dqn.py
      - src/rlyard/learn/networks.py
      - src/rlyard/learn/optimiser.py
      - src/rlyard/learn/parts.py
      - src/rlyard/learn/replay.py
      - src/rlyard/learn/weights.py
    outs:
      - results/control/agents/${item.agent}/${item.seed}/weights.safetensors
      - results/control/agents/${item.agent}/${item.seed}/curve.csv
      - results/control/agents/${item.agent}/${item.seed}/timings.json
      - results/control/agents/${item.agent}/${item.seed}/receipt.json
    meta: &needs {priority: 1, gpu: 1, mem_mb: 16000, minutes: 1440}

  # The search over settings. It has no stages while control.search.agents is empty.
  cell:
    matrix:
      agent: ${control.search.agents}
      row: ${control.search.rows.values}
      column: ${control.search.columns.values}
      seed: ${control.search.seeds}
    wdir: ../..
    cmd: sh workflow/stage cell control ${item.agent} ${item.row} ${item.column} ${item.seed}
    params:
      - control.agents.${item.agent}
      - control.train_folders
      - control.search.rows.setting
      - control.search.columns.setting
    deps: *trainer
    outs:
      - results/control/agents/${item.agent}/cells/${item.row},${item.column}/${item.seed}
    meta: *needs

  rank:
    foreach: ${control.search.agents}
    do:
      wdir: ../..
      cmd: sh workflow/stage rank control ${item}
      params: [control.search]
      deps:
        - results/control/agents/${item}/cells
        - src/rlyard/report
        - workflow/stage
        - src/rlyard/contract.py
        - src/rlyard/study/stage
        - src/rlyard/families/control/__init__.py
        - src/rlyard/families/control/settings.py
      outs:
        - results/control/agents/${item}/search/ranking.csv
        - results/control/agents/${item}/search/heat_map.png
        - results/control/agents/${item}/search/receipt.json

  evaluate:
    matrix:
      agent: ${control.agents}
      seed: ${control.seeds}
    wdir: ../..
    cmd: sh workflow/stage evaluate control ${item.agent} ${item.seed}
    params:
      - control.evaluation
      - control.test_folders
    deps:
      - data/control/test
      - results/control/agents/${item.agent}/receipt.json
      - results/control/agents/${item.agent}/${item.seed}/weights.safetensors
      - workflow/stage
      - src/rlyard/contract.py
      - src/rlyard/study/stage
      - src/rlyard/families/control/__init__.py
      - src/rlyard/families/control/envs
      - src/rlyard/families/control/episodes.py
      - src/rlyard/families/control/evaluate.py
      - src/rlyard/families/control/monitors.py
      - src/rlyard/families/control/neural
      - src/rlyard/families/control/policies.py
      - src/rlyard/families/control/scoring.py
      - src/rlyard/families/control/settings.py
      - src/rlyard/families/control/tabular
      - src/rlyard/families/control/tasks.py
      - src/rlyard/files/animation.py
      - src/rlyard/learn/dqn.py
      - src/rlyard/learn/networks.py
      - src/rlyard/learn/optimiser.py
      - src/rlyard/learn/parts.py
      - src/rlyard/learn/replay.py
      - src/rlyard/learn/weights.py
    outs:
      - results/control/scores/${item.agent}/${item.seed}/scores.csv
      - results/control/scores/${item.agent}/${item.seed}/timings.csv
      - results/control/scores/${item.agent}/${item.seed}/receipt.json
    meta: {gpu: 1, mem_mb: 8000, minutes: 480}

  baseline:
    foreach: ${control.baselines}
    do:
      wdir: ../..
      cmd: sh workflow/stage baseline control ${key}
      params:
        - control.baselines.${key}
        - control.seeds
        - control.evaluation
        - control.test_folders
      deps:
        - data/control/test
        - src/rlyard/families/control/baselines/${item.kind}.py
        - workflow/stage
        - src/rlyard/contract.py
        - src/rlyard/study/stage
        - src/rlyard/families/control/__init__.py
        - src/rlyard/families/control/envs
        - src/rlyard/families/control/episodes.py
        - src/rlyard/families/control/monitors.py
        - src/rlyard/families/control/scoring.py
        - src/rlyard/families/control/settings.py
        - src/rlyard/families/control/tabular/model.py
        - src/rlyard/families/control/tasks.py
        - src/rlyard/files/animation.py
        - src/rlyard/learn/parts.py
      outs:
        - results/control/scores/${key}/scores.csv
        - results/control/scores/${key}/timings.csv
        - results/control/scores/${key}/receipt.json

  figures:
    wdir: ../..
    cmd: sh workflow/stage figures control
    params:
      - control
    deps:
      - data/control/test
      - results/control/agents
      - results/control/scores
      - src/rlyard/report
      - workflow/stage
      - src/rlyard/contract.py
      - src/rlyard/study/stage
      - src/rlyard/families/control/__init__.py
      - src/rlyard/families/control/settings.py
    outs:
      - results/sections/control/section.json
      - results/sections/control/receipt.json
      - results/control/summary.csv
      - results/control/report.html
    plots:
      - results/control/curves.csv: {cache: false, x: step, y: value, template: scatter}
      - results/control/figures/scores.png: {cache: false}
      - results/control/figures/cost.png: {cache: false}
      - results/control/figures/learning.png: {cache: false}
