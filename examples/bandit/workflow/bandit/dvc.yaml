vars:
  - ../../params.yaml

stages:
  generate:
    foreach: [train, test]
    do:
      wdir: ../..
      cmd: sh workflow/stage generate bandit ${item}
      params: ["bandit.data.${item}"]
      deps:
        - families/bandit/generate.py
        - &family families/bandit/__init__.py
        - &launcher workflow/stage
        - &contract src/rlyard/contract.py
        - &runner src/rlyard/study/stage
      outs:
        - data/bandit/${item}/generated/machines.npy
        - data/bandit/${item}/generated/receipt.json

  pin:
    foreach: ${bandit.agents}
    do:
      wdir: ../..
      cmd: sh workflow/stage pin bandit ${key}
      params: ["bandit.agents.${key}"]
      deps: ["families/bandit/${item.kind}.py", *family, *launcher, *contract, *runner]
      outs: ["results/bandit/agents/${key}/receipt.json"]

  train:
    matrix:
      agent: ${bandit.agents}
      seed: ${bandit.seeds}
    wdir: ../..
    cmd: sh workflow/stage train bandit ${item.agent} ${item.seed}
    params: ["bandit.agents.${item.agent}", bandit.train_folders]
    deps: &trainer
      - data/bandit/train
      - results/bandit/agents/${item.agent}/receipt.json
      - &weights src/rlyard/learn/weights.py
      - *family
      - *launcher
      - *contract
      - *runner
    outs:
      - results/bandit/agents/${item.agent}/${item.seed}/weights.safetensors
      - results/bandit/agents/${item.agent}/${item.seed}/curve.csv
      - results/bandit/agents/${item.agent}/${item.seed}/timings.json
      - results/bandit/agents/${item.agent}/${item.seed}/receipt.json

  cell:
    matrix:
      agent: ${bandit.search.agents}
      row: ${bandit.search.rows.values}
      column: ${bandit.search.columns.values}
      seed: ${bandit.search.seeds}
    wdir: ../..
    cmd: sh workflow/stage cell bandit ${item.agent} ${item.row} ${item.column} ${item.seed}
    params:
      - bandit.agents.${item.agent}
      - bandit.train_folders
      - bandit.search.rows.setting
      - bandit.search.columns.setting
    deps: *trainer
    outs:
      - results/bandit/agents/${item.agent}/cells/${item.row},${item.column}/${item.seed}

  rank:
    foreach: ${bandit.search.agents}
    do:
      wdir: ../..
      cmd: sh workflow/stage rank bandit ${item}
      params: [bandit.search]
      deps: ["results/bandit/agents/${item}/cells", src/rlyard/report, *family, *launcher, *contract, *runner]
      outs:
        - results/bandit/agents/${item}/search/ranking.csv
        - results/bandit/agents/${item}/search/heat_map.png
        - results/bandit/agents/${item}/search/receipt.json

  evaluate:
    matrix:
      agent: ${bandit.agents}
      seed: ${bandit.seeds}
    wdir: ../..
    cmd: sh workflow/stage evaluate bandit ${item.agent} ${item.seed}
    params: [bandit.evaluation, bandit.test_folders]
    deps:
      - data/bandit/test
      - results/bandit/agents/${item.agent}/receipt.json
      - results/bandit/agents/${item.agent}/${item.seed}/weights.safetensors
      - &evaluate families/bandit/evaluate.py
      - *weights
      - *family
      - *launcher
      - *contract
      - *runner
    outs:
      - results/bandit/scores/${item.agent}/${item.seed}/scores.csv
      - results/bandit/scores/${item.agent}/${item.seed}/timings.csv
      - results/bandit/scores/${item.agent}/${item.seed}/receipt.json

  baseline:
    foreach: ${bandit.baselines}
    do:
      wdir: ../..
      cmd: sh workflow/stage baseline bandit ${key}
      params: ["bandit.baselines.${key}", bandit.seeds, bandit.evaluation, bandit.test_folders]
      deps:
        - data/bandit/test
        - families/bandit/${item.kind}.py
        - *evaluate
        - *family
        - *launcher
        - *contract
        - *runner
      outs:
        - results/bandit/scores/${key}/scores.csv
        - results/bandit/scores/${key}/timings.csv
        - results/bandit/scores/${key}/receipt.json

  figures:
    wdir: ../..
    cmd: sh workflow/stage figures bandit
    params: [bandit]
    deps:
      - data/bandit/test
      - results/bandit/agents
      - results/bandit/scores
      - src/rlyard/report
      - *family
      - *launcher
      - *contract
      - *runner
    outs:
      - results/sections/bandit/section.json
      - results/sections/bandit/receipt.json
      - results/bandit/summary.csv
      - results/bandit/report.html
    plots:
      - results/bandit/curves.csv: {cache: false, x: step, y: value, template: scatter}
      - results/bandit/figures/scores.png: {cache: false}
      - results/bandit/figures/cost.png: {cache: false}
      - results/bandit/figures/learning.png: {cache: false}
