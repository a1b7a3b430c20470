# The stages of transfer between rooms. A stage lists only the params and the source that it uses.
vars:
  - ../../params.yaml

stages:
  generate:
    foreach: [train, test]
    do:
      wdir: ../..
      cmd: sh workflow/stage generate transfer ${item}
      params:
        - transfer.data.${item}
      deps:
        - workflow/stage
        - src/rlyard/contract.py
        - src/rlyard/study/stage
        - src/rlyard/families/transfer/__init__.py
        - src/rlyard/families/transfer/generate.py
        - src/rlyard/families/transfer/rooms.py
      outs:
        - data/transfer/${item}/generated/rooms.json
        - data/transfer/${item}/generated/receipt.json
      meta: {priority: 2}

  # A matrix cannot look up an agent's `kind`, so this stage stands in for the agent's file.
  pin:
    foreach: ${transfer.agents}
    do:
      wdir: ../..
      cmd: sh workflow/stage pin transfer ${key}
      params:
        - transfer.agents.${key}
      deps:
        - src/rlyard/families/transfer/agents/${item.kind}.py
        - workflow/stage
        - src/rlyard/contract.py
        - src/rlyard/study/stage
        - src/rlyard/families/transfer/__init__.py
      outs:
        - results/transfer/agents/${key}/receipt.json
      meta: {priority: 2}

  train:
    matrix:
      agent: ${transfer.agents}
      seed: ${transfer.seeds}
    wdir: ../..
    cmd: sh workflow/stage train transfer ${item.agent} ${item.seed}
    params:
      - transfer.agents.${item.agent}
      - transfer.train_folders
    deps: &trainer
      - data/transfer/train
      - results/transfer/agents/${item.agent}/receipt.json
      - workflow/stage
      - src/rlyard/contract.py
      - src/rlyard/study/stage
      - src/rlyard/families/transfer/__init__.py
      - src/rlyard/families/transfer/generate.py
      - src/rlyard/families/transfer/policy.py
      - src/rlyard/families/transfer/practice.py
      - src/rlyard/families/transfer/rooms.py
      - src/rlyard/families/transfer/scoring.py
      - src/rlyard/learn/networks.py
      - src/rlyard/learn/optimiser.py
      - src/rlyard/learn/ppo.py
      - src/rlyard/learn/weights.py
    outs:
      - results/transfer/agents/${item.agent}/${item.seed}/weights.safetensors
      - results/transfer/agents/${item.agent}/${item.seed}/curve.csv
      - results/transfer/agents/${item.agent}/${item.seed}/timings.json
      - results/transfer/agents/${item.agent}/${item.seed}/receipt.json
    meta: &needs {priority: 1, gpu: 1, mem_mb: 16000, minutes: 1440}

  # The search over settings. It has no stages while transfer.search.agents is empty.
  cell:
    matrix:
      agent: ${transfer.search.agents}
      row: ${transfer.search.rows.values}
      column: ${transfer.search.columns.values}
      seed: ${transfer.search.seeds}
    wdir: ../..
    cmd: sh workflow/stage cell transfer ${item.agent} ${item.row} ${item.column} ${item.seed}
    params:
      - transfer.agents.${item.agent}
      - transfer.train_folders
      - transfer.search.rows.setting
      - transfer.search.columns.setting
    deps: *trainer
    outs:
      - results/transfer/agents/${item.agent}/cells/${item.row},${item.column}/${item.seed}
    meta: *needs

  rank:
    foreach: ${transfer.search.agents}
    do:
      wdir: ../..
      cmd: sh workflow/stage rank transfer ${item}
      params: [transfer.search]
      deps:
        - results/transfer/agents/${item}/cells
        - src/rlyard/report
        - workflow/stage
        - src/rlyard/contract.py
        - src/rlyard/study/stage
        - src/rlyard/families/transfer/__init__.py
      outs:
        - results/transfer/agents/${item}/search/ranking.csv
        - results/transfer/agents/${item}/search/heat_map.png
        - results/transfer/agents/${item}/search/receipt.json

  evaluate:
    matrix:
      agent: ${transfer.agents}
      seed: ${transfer.seeds}
    wdir: ../..
    cmd: sh workflow/stage evaluate transfer ${item.agent} ${item.seed}
    params:
      - transfer.evaluation
      - transfer.test_folders
    deps:
      - data/transfer/test
      - results/transfer/agents/${item.agent}/receipt.json
      - results/transfer/agents/${item.agent}/${item.seed}/weights.safetensors
      - workflow/stage
      - src/rlyard/contract.py
      - src/rlyard/study/stage
      - src/rlyard/families/transfer/__init__.py
      - src/rlyard/families/transfer/evaluate.py
      - src/rlyard/families/transfer/generate.py
      - src/rlyard/families/transfer/policy.py
      - src/rlyard/families/transfer/practice.py
      - src/rlyard/families/transfer/rooms.py
      - src/rlyard/families/transfer/scoring.py
      - src/rlyard/learn/networks.py
      - src/rlyard/learn/optimiser.py
      - src/rlyard/learn/ppo.py
      - src/rlyard/learn/weights.py
    outs:
      - results/transfer/scores/${item.agent}/${item.seed}/scores.csv
      - results/transfer/scores/${item.agent}/${item.seed}/timings.csv
      - results/transfer/scores/${item.agent}/${item.seed}/paths.json
      - results/transfer/scores/${item.agent}/${item.seed}/receipt.json
    meta: {gpu: 1, mem_mb: 8000, minutes: 480}

  baseline:
    foreach: ${transfer.baselines}
    do:
      wdir: ../..
      cmd: sh workflow/stage baseline transfer ${key}
      params:
        - transfer.baselines.${key}
        - transfer.seeds
        - transfer.evaluation
        - transfer.test_folders
      deps:
        - data/transfer/test
        - src/rlyard/families/transfer/baselines/${item.kind}.py
        - workflow/stage
        - src/rlyard/contract.py
        - src/rlyard/study/stage
        - src/rlyard/families/transfer/__init__.py
        - src/rlyard/families/transfer/generate.py
        - src/rlyard/families/transfer/rooms.py
        - src/rlyard/families/transfer/scoring.py
      outs:
        - results/transfer/scores/${key}/scores.csv
        - results/transfer/scores/${key}/timings.csv
        - results/transfer/scores/${key}/receipt.json

  figures:
    wdir: ../..
    cmd: sh workflow/stage figures transfer
    params:
      - transfer
    deps:
      - data/transfer/test
      - results/transfer/agents
      - results/transfer/scores
      - src/rlyard/report
      - workflow/stage
      - src/rlyard/contract.py
      - src/rlyard/study/stage
      - src/rlyard/families/transfer/__init__.py
      - src/rlyard/families/transfer/figures.py
      - src/rlyard/families/transfer/generate.py
      - src/rlyard/families/transfer/rooms.py
    outs:
      - results/sections/transfer/section.json
      - results/sections/transfer/receipt.json
      - results/transfer/summary.csv
      - results/transfer/report.html
    plots:
      - results/transfer/curves.csv: {cache: false, x: step, y: value, template: scatter}
      - results/transfer/figures/scores.png: {cache: false}
      - results/transfer/figures/cost.png: {cache: false}
      - results/transfer/figures/learning.png: {cache: false}
      - results/transfer/figures/paths.png: {cache: false}
