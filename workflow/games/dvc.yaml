# The stages of the board games. A stage lists only the params and the source that it uses.
vars:
  - ../../params.yaml

stages:
  generate:
    foreach: [train, test]
    do:
      wdir: ../..
      cmd: sh workflow/stage generate games ${item}
      params:
        - games.data.${item}
      deps:
        - workflow/stage
        - src/rlyard/contract.py
        - src/rlyard/study/stage
        - src/rlyard/families/games/__init__.py
        - src/rlyard/families/games/boards
        - src/rlyard/families/games/generate.py
        - src/rlyard/families/games/settings.py
        - src/rlyard/families/games/solver.py
        - src/rlyard/families/games/tasks.py
      outs:
        - data/games/${item}/generated/games.json
        - data/games/${item}/generated/positions.safetensors
        - data/games/${item}/generated/receipt.json
      meta: {priority: 2}

  # A matrix cannot look up an agent's `kind`, so this stage stands in for the agent's file.
  pin:
    foreach: ${games.agents}
    do:
      wdir: ../..
      cmd: sh workflow/stage pin games ${key}
      params:
        - games.agents.${key}
      deps:
        - src/rlyard/families/games/agents/${item.kind}.py
        - workflow/stage
        - src/rlyard/contract.py
        - src/rlyard/study/stage
        - src/rlyard/families/games/__init__.py
        - src/rlyard/families/games/settings.py
      outs:
        - results/games/agents/${key}/receipt.json
      meta: {priority: 2}

  train:
    matrix:
      agent: ${games.agents}
      seed: ${games.seeds}
    wdir: ../..
    cmd: sh workflow/stage train games ${item.agent} ${item.seed}
    params:
      - games.agents.${item.agent}
      - games.train_folders
    deps: &trainer
      - data/games/train
      - results/games/agents/${item.agent}/receipt.json
      - workflow/stage
      - src/rlyard/contract.py
      - src/rlyard/study/stage
      - src/rlyard/families/games/__init__.py
      - src/rlyard/families/games/boards
      - src/rlyard/families/games/players.py
      - src/rlyard/families/games/settings.py
      - src/rlyard/families/games/table.py
      - src/rlyard/families/games/tasks.py
      - src/rlyard/learn/parts.py
      - src/rlyard/learn/weights.py
    outs:
      - results/games/agents/${item.agent}/${item.seed}/weights.safetensors
      - results/games/agents/${item.agent}/${item.seed}/curve.csv
      - results/games/agents/${item.agent}/${item.seed}/timings.json
      - results/games/agents/${item.agent}/${item.seed}/receipt.json
    meta: &needs {priority: 1, minutes: 1440}

  # The search over settings. It has no stages while games.search.agents is empty.
  cell:
    matrix:
      agent: ${games.search.agents}
      row: ${games.search.rows.values}
      column: ${games.search.columns.values}
      seed: ${games.search.seeds}
    wdir: ../..
    cmd: sh workflow/stage cell games ${item.agent} ${item.row} ${item.column} ${item.seed}
    params:
      - games.agents.${item.agent}
      - games.train_folders
      - games.search.rows.setting
      - games.search.columns.setting
    deps: *trainer
    outs:
      - results/games/agents/${item.agent}/cells/${item.row},${item.column}/${item.seed}
    meta: *needs

  rank:
    foreach: ${games.search.agents}
    do:
      wdir: ../..
      cmd: sh workflow/stage rank games ${item}
      params: [games.search]
      deps:
        - results/games/agents/${item}/cells
        - src/rlyard/report
        - workflow/stage
        - src/rlyard/contract.py
        - src/rlyard/study/stage
        - src/rlyard/families/games/__init__.py
        - src/rlyard/families/games/settings.py
      outs:
        - results/games/agents/${item}/search/ranking.csv
        - results/games/agents/${item}/search/heat_map.png
        - results/games/agents/${item}/search/receipt.json

  evaluate:
    matrix:
      agent: ${games.agents}
      seed: ${games.seeds}
    wdir: ../..
    cmd: sh workflow/stage evaluate games ${item.agent} ${item.seed}
    params:
      - games.evaluation
      - games.test_folders
    deps:
      - data/games/test
      - results/games/agents/${item.agent}/receipt.json
      - results/games/agents/${item.agent}/${item.seed}/weights.safetensors
      - workflow/stage
      - src/rlyard/contract.py
      - src/rlyard/study/stage
      - src/rlyard/families/games/__init__.py
      - src/rlyard/families/games/boards
      - src/rlyard/families/games/evaluate.py
      - src/rlyard/families/games/negamax.py
      - src/rlyard/families/games/players.py
      - src/rlyard/families/games/scoring.py
      - src/rlyard/families/games/settings.py
      - src/rlyard/families/games/table.py
      - src/rlyard/families/games/tasks.py
      - src/rlyard/learn/parts.py
      - src/rlyard/learn/weights.py
    outs:
      - results/games/scores/${item.agent}/${item.seed}/scores.csv
      - results/games/scores/${item.agent}/${item.seed}/timings.csv
      - results/games/scores/${item.agent}/${item.seed}/receipt.json

  baseline:
    foreach: ${games.baselines}
    do:
      wdir: ../..
      cmd: sh workflow/stage baseline games ${key}
      params:
        - games.baselines.${key}
        - games.seeds
        - games.evaluation
        - games.test_folders
      deps:
        - data/games/test
        - src/rlyard/families/games/baselines/${item.kind}.py
        - workflow/stage
        - src/rlyard/contract.py
        - src/rlyard/study/stage
        - src/rlyard/families/games/__init__.py
        - src/rlyard/families/games/boards
        - src/rlyard/families/games/negamax.py
        - src/rlyard/families/games/players.py
        - src/rlyard/families/games/scoring.py
        - src/rlyard/families/games/settings.py
        - src/rlyard/families/games/solver.py
        - src/rlyard/families/games/tasks.py
      outs:
        - results/games/scores/${key}/scores.csv
        - results/games/scores/${key}/timings.csv
        - results/games/scores/${key}/receipt.json

  figures:
    wdir: ../..
    cmd: sh workflow/stage figures games
    params:
      - games
    deps:
      - data/games/test
      - results/games/agents
      - results/games/scores
      - src/rlyard/report
      - workflow/stage
      - src/rlyard/contract.py
      - src/rlyard/study/stage
      - src/rlyard/families/games/__init__.py
      - src/rlyard/families/games/figures.py
      - src/rlyard/families/games/settings.py
    outs:
      - results/sections/games/section.json
      - results/sections/games/receipt.json
      - results/games/summary.csv
      - results/games/report.html
    plots:
      - results/games/curves.csv: {cache: false, x: step, y: value, template: scatter}
      - results/games/figures/scores.png: {cache: false}
      - results/games/figures/cost.png: {cache: false}
      - results/games/figures/learning.png: {cache: false}
      - results/games/figures/matches.png: {cache: false}
