# The travelling salesman's stages. A stage lists only the params and the source that it uses.
vars:
  - ../../params.yaml

stages:
  generate:
    foreach: [train, test]
    do:
      wdir: ../..
      cmd: sh workflow/stage generate tsp ${item}
      params:
        - tsp.data.${item}
      deps:
        - workflow/tsp/optima.csv
        - &launcher workflow/stage
        - &contract src/rlyard/contract.py
        - &runner src/rlyard/study/stage
        - &family src/rlyard/families/tsp/__init__.py
        - &settings src/rlyard/families/tsp/settings.py
        - &problem src/rlyard/families/tsp/problem
        - &search src/rlyard/families/tsp/search
        - &generate src/rlyard/families/tsp/generate.py
        - &optima src/rlyard/families/tsp/optima.py
        - src/rlyard/families/tsp/exact.py
      outs:
        - data/tsp/${item}/generated/instances.safetensors
        - data/tsp/${item}/generated/references.csv
        - data/tsp/${item}/generated/receipt.json

  read_train:
    foreach: ${tsp.train_folders}
    do:
      wdir: ../..
      cmd: sh workflow/stage read tsp train ${key}
      params:
        - tsp.train_folders.${key}
      deps: &reader
        - ${item}
        - src/rlyard/families/tsp/files
        - src/rlyard/files/text.py
        - *launcher
        - *contract
        - *runner
        - *family
        - *settings
        - *problem
        - *generate
        - *optima
      outs:
        - data/tsp/train/${key}/instances.safetensors
        - data/tsp/train/${key}/references.csv
        - data/tsp/train/${key}/notes.txt
        - data/tsp/train/${key}/receipt.json
      meta: {priority: 3}  # a broken file should stop the run before it trains

  read_test:
    foreach: ${tsp.test_folders}
    do:
      wdir: ../..
      cmd: sh workflow/stage read tsp test ${key}
      params:
        - tsp.test_folders.${key}
      deps: *reader
      outs:
        - data/tsp/test/${key}/instances.safetensors
        - data/tsp/test/${key}/references.csv
        - data/tsp/test/${key}/notes.txt
        - data/tsp/test/${key}/receipt.json
      meta: {priority: 3}

  # A matrix cannot look up an agent's `kind`, so this stage stands in for the agent's file.
  pin:
    foreach: ${tsp.agents}
    do:
      wdir: ../..
      cmd: sh workflow/stage pin tsp ${key}
      params:
        - tsp.agents.${key}
      deps:
        - src/rlyard/families/tsp/agents/${item.kind}.py
        - *launcher
        - *contract
        - *runner
        - *family
        - *settings
      outs:
        - results/tsp/agents/${key}/receipt.json
      meta: {priority: 2}

  train:
    matrix:
      agent: ${tsp.agents}
      seed: ${tsp.seeds}
    wdir: ../..
    cmd: sh workflow/stage train tsp ${item.agent} ${item.seed}
    params:
      - tsp.agents.${item.agent}
      - tsp.train_folders
    deps: &trainer
      - data/tsp/train
      - results/tsp/agents/${item.agent}/receipt.json
      - &weights src/rlyard/learn/weights.py
      - &optimiser src/rlyard/learn/optimiser.py
      - &neural src/rlyard/families/tsp/neural
      - &training src/rlyard/families/tsp/training.py
      - &imitation src/rlyard/families/tsp/imitation.py
      - *launcher
      - *contract
      - *runner
      - *family
      - *settings
      - *problem
      - *search
    outs:
      - results/tsp/agents/${item.agent}/${item.seed}/weights.safetensors
      - results/tsp/agents/${item.agent}/${item.seed}/curve.csv
      - results/tsp/agents/${item.agent}/${item.seed}/timings.json
      - results/tsp/agents/${item.agent}/${item.seed}/receipt.json
    # Long jobs start first, so that short ones fill the cores at the end.
    meta: &needs {priority: 1, gpu: 1, mem_mb: 16000, minutes: 1440}

  # The search over settings. It has no stages while tsp.search.agents is empty.
  cell:
    matrix:
      agent: ${tsp.search.agents}
      row: ${tsp.search.rows.values}
      column: ${tsp.search.columns.values}
      seed: ${tsp.search.seeds}
    wdir: ../..
    cmd: sh workflow/stage cell tsp ${item.agent} ${item.row} ${item.column} ${item.seed}
    params:
      - tsp.agents.${item.agent}
      - tsp.train_folders
      - tsp.search.rows.setting
      - tsp.search.columns.setting
    deps: *trainer
    outs:
      - results/tsp/agents/${item.agent}/cells/${item.row},${item.column}/${item.seed}
    meta: *needs

  rank:
    foreach: ${tsp.search.agents}
    do:
      wdir: ../..
      cmd: sh workflow/stage rank tsp ${item}
      params: [tsp.search]
      deps: ["results/tsp/agents/${item}/cells", src/rlyard/report, *launcher, *contract, *runner]
      outs:
        - results/tsp/agents/${item}/search/ranking.csv
        - results/tsp/agents/${item}/search/heat_map.png
        - results/tsp/agents/${item}/search/receipt.json

  evaluate:
    matrix:
      agent: ${tsp.agents}
      seed: ${tsp.seeds}
    wdir: ../..
    cmd: sh workflow/stage evaluate tsp ${item.agent} ${item.seed}
    params:
      - tsp.evaluation
      - tsp.test_folders
    deps:
      - data/tsp/test
      - results/tsp/agents/${item.agent}/receipt.json
      - results/tsp/agents/${item.agent}/${item.seed}/weights.safetensors
      - src/rlyard/families/tsp/evaluate.py
      - &scoring src/rlyard/families/tsp/scoring.py
      - *launcher
      - *contract
      - *runner
      - *family
      - *settings
      - *problem
      - *search
      - *weights
      - *optimiser
      - *neural
      - *training
      - *imitation
    outs:
      - results/tsp/scores/${item.agent}/${item.seed}/scores.csv
      - results/tsp/scores/${item.agent}/${item.seed}/timings.csv
      - results/tsp/scores/${item.agent}/${item.seed}/tours.json
      - results/tsp/scores/${item.agent}/${item.seed}/receipt.json
    meta: {gpu: 1, mem_mb: 8000, minutes: 480}

  baseline:
    foreach: ${tsp.baselines}
    do:
      wdir: ../..
      cmd: sh workflow/stage baseline tsp ${key}
      params:
        - tsp.baselines.${key}
        - tsp.seeds
        - tsp.evaluation
        - tsp.test_folders
      deps:
        - data/tsp/test
        - src/rlyard/families/tsp/baselines/${item.kind}.py
        - *launcher
        - *contract
        - *runner
        - *family
        - *settings
        - *problem
        - *search
        - *scoring
      outs:
        - results/tsp/scores/${key}/scores.csv
        - results/tsp/scores/${key}/timings.csv
        - results/tsp/scores/${key}/tours.json
        - results/tsp/scores/${key}/receipt.json

  figures:
    wdir: ../..
    cmd: sh workflow/stage figures tsp
    params:
      - tsp
    deps:
      - data/tsp/test
      - results/tsp/agents
      - results/tsp/scores
      - src/rlyard/report
      - src/rlyard/families/tsp/figures.py
      - src/rlyard/families/tsp/drawing.py
      - *launcher
      - *contract
      - *runner
      - *family
      - *settings
      - *problem
    outs:
      - results/sections/tsp/section.json
      - results/sections/tsp/receipt.json
      - results/tsp/summary.csv
      - results/tsp/report.html
    plots:
      - results/tsp/curves.csv: {cache: false, x: step, y: value, template: scatter}
      - results/tsp/figures/scores.png: {cache: false}
      - results/tsp/figures/cost.png: {cache: false}
      - results/tsp/figures/learning.png: {cache: false}
      - results/tsp/figures/tours.png: {cache: false}
