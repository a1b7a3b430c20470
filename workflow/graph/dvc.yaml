# The stages of node injection. A stage lists only the params and the source that it uses.
vars:
  - ../../params.yaml

stages:
  generate:
    foreach: [train, test]
    do:
      wdir: ../..
      cmd: sh workflow/stage generate graph ${item}
      params:
        - graph.data.${item}
      deps:
        - workflow/stage
        - src/rlyard/contract.py
        - src/rlyard/study/stage
        - src/rlyard/families/graph/__init__.py
        - src/rlyard/families/graph/generate.py
        - src/rlyard/families/graph/victims.py
        - src/rlyard/learn/optimiser.py
        - src/rlyard/learn/parts.py
      outs:
        - data/graph/${item}/generated/graphs.safetensors
        - data/graph/${item}/generated/receipt.json
      meta: {priority: 2}

  # A matrix cannot look up an agent's `kind`, so this stage stands in for the agent's file.
  pin:
    foreach: ${graph.agents}
    do:
      wdir: ../..
      cmd: sh workflow/stage pin graph ${key}
      params:
        - graph.agents.${key}
      deps:
        - src/rlyard/families/graph/agents/${item.kind}.py
        - workflow/stage
        - src/rlyard/contract.py
        - src/rlyard/study/stage
        - src/rlyard/families/graph/__init__.py
      outs:
        - results/graph/agents/${key}/receipt.json
      meta: {priority: 2}

  train:
    matrix:
      agent: ${graph.agents}
      seed: ${graph.seeds}
    wdir: ../..
    cmd: sh workflow/stage train graph ${item.agent} ${item.seed}
    params:
      - graph.agents.${item.agent}
      - graph.train_folders
    deps: &trainer
      - data/graph/train
      - results/graph/agents/${item.agent}/receipt.json
      - workflow/stage
      - src/rlyard/contract.py
      - src/rlyard/study/stage
      - src/rlyard/families/graph/__init__.py
      - src/rlyard/families/graph/attack.py
      - src/rlyard/families/graph/network.py
      - src/rlyard/families/graph/victims.py
      - src/rlyard/learn/dqn.py
      - src/rlyard/learn/networks.py
      - src/rlyard/learn/optimiser.py
      - src/rlyard/learn/parts.py
      - src/rlyard/learn/replay.py
      - src/rlyard/learn/weights.py
    outs:
      - results/graph/agents/${item.agent}/${item.seed}/weights.safetensors
      - results/graph/agents/${item.agent}/${item.seed}/curve.csv
      - results/graph/agents/${item.agent}/${item.seed}/timings.json
      - results/graph/agents/${item.agent}/${item.seed}/receipt.json
    meta: &needs {priority: 1, gpu: 1, mem_mb: 16000, minutes: 1440}

  # The search over settings. It has no stages while graph.search.agents is empty.
  cell:
    matrix:
      agent: ${graph.search.agents}
      row: ${graph.search.rows.values}
      column: ${graph.search.columns.values}
      seed: ${graph.search.seeds}
    wdir: ../..
    cmd: sh workflow/stage cell graph ${item.agent} ${item.row} ${item.column} ${item.seed}
    params:
      - graph.agents.${item.agent}
      - graph.train_folders
      - graph.search.rows.setting
      - graph.search.columns.setting
    deps: *trainer
    outs:
      - results/graph/agents/${item.agent}/cells/${item.row},${item.column}/${item.seed}
    meta: *needs

  rank:
    foreach: ${graph.search.agents}
    do:
      wdir: ../..
      cmd: sh workflow/stage rank graph ${item}
      params: [graph.search]
      deps:
        - results/graph/agents/${item}/cells
        - src/rlyard/report
        - workflow/stage
        - src/rlyard/contract.py
        - src/rlyard/study/stage
        - src/rlyard/families/graph/__init__.py
      outs:
        - results/graph/agents/${item}/search/ranking.csv
        - results/graph/agents/${item}/search/heat_map.png
        - results/graph/agents/${item}/search/receipt.json

  evaluate:
    matrix:
      agent: ${graph.agents}
      seed: ${graph.seeds}
    wdir: ../..
    cmd: sh workflow/stage evaluate graph ${item.agent} ${item.seed}
    params:
      - graph.evaluation
      - graph.test_folders
    deps:
      - data/graph/test
      - results/graph/agents/${item.agent}/receipt.json
      - results/graph/agents/${item.agent}/${item.seed}/weights.safetensors
      - workflow/stage
      - src/rlyard/contract.py
      - src/rlyard/study/stage
      - src/rlyard/families/graph/__init__.py
      - src/rlyard/families/graph/attack.py
      - src/rlyard/families/graph/evaluate.py
      - src/rlyard/families/graph/network.py
      - src/rlyard/families/graph/scoring.py
      - src/rlyard/families/graph/victims.py
      - src/rlyard/learn/dqn.py
      - src/rlyard/learn/networks.py
      - src/rlyard/learn/optimiser.py
      - src/rlyard/learn/parts.py
      - src/rlyard/learn/replay.py
      - src/rlyard/learn/weights.py
    outs:
      - results/graph/scores/${item.agent}/${item.seed}/scores.csv
      - results/graph/scores/${item.agent}/${item.seed}/timings.csv
      - results/graph/scores/${item.agent}/${item.seed}/example.json
      - results/graph/scores/${item.agent}/${item.seed}/receipt.json
    meta: {gpu: 1, mem_mb: 8000, minutes: 480}

  baseline:
    foreach: ${graph.baselines}
    do:
      wdir: ../..
      cmd: sh workflow/stage baseline graph ${key}
      params:
        - graph.baselines.${key}
        - graph.seeds
        - graph.evaluation
        - graph.test_folders
      deps:
        - data/graph/test
        - src/rlyard/families/graph/baselines/${item.kind}.py
        - workflow/stage
        - src/rlyard/contract.py
        - src/rlyard/study/stage
        - src/rlyard/families/graph/__init__.py
        - src/rlyard/families/graph/scoring.py
        - src/rlyard/families/graph/victims.py
        - src/rlyard/learn/parts.py
      outs:
        - results/graph/scores/${key}/scores.csv
        - results/graph/scores/${key}/timings.csv
        - results/graph/scores/${key}/receipt.json

  figures:
    wdir: ../..
    cmd: sh workflow/stage figures graph
    params:
      - graph
    deps:
      - data/graph/test
      - results/graph/agents
      - results/graph/scores
      - src/rlyard/report
      - workflow/stage
      - src/rlyard/contract.py
      - src/rlyard/study/stage
      - src/rlyard/families/graph/__init__.py
      - src/rlyard/families/graph/figures.py
      - src/rlyard/families/graph/victims.py
      - src/rlyard/learn/parts.py
    outs:
      - results/sections/graph/section.json
      - results/sections/graph/receipt.json
      - results/graph/summary.csv
      - results/graph/report.html
    plots:
      - results/graph/curves.csv: {cache: false, x: step, y: value, template: scatter}
      - results/graph/figures/scores.png: {cache: false}
      - results/graph/figures/cost.png: {cache: false}
      - results/graph/figures/learning.png: {cache: false}
      - results/graph/figures/attack.png: {cache: false}
