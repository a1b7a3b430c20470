# The hardware scheduling stages. A stage lists only the params and the source that it uses.
vars:
  - ../../params.yaml

stages:
  generate:
    foreach: [train, test]
    do:
      wdir: ../..
      cmd: sh workflow/stage generate hls ${item}
      params:
        - hls.data.${item}
      deps:
        - &launcher workflow/stage
        - &contract src/rlyard/contract.py
        - &runner src/rlyard/study/stage
        - &family src/rlyard/families/hls/__init__.py
        - &settings src/rlyard/families/hls/settings.py
        - &problem src/rlyard/families/hls/problem
        - &search src/rlyard/families/hls/search
        - &generate src/rlyard/families/hls/generate.py
        - &generators src/rlyard/families/hls/generators.py
      outs:
        - data/hls/${item}/generated/cases.jsonl
        - data/hls/${item}/generated/receipt.json

  read_train:
    foreach: ${hls.train_folders}
    do:
      wdir: ../..
      cmd: sh workflow/stage read hls train ${key}
      params:
        - hls.train_folders.${key}
      deps: &reader
        - ${item}
        - src/rlyard/families/hls/files
        - src/rlyard/files/text.py
        - *launcher
        - *contract
        - *runner
        - *family
        - *settings
        - *problem
        - *generate
        - *generators
        - *search
      outs:
        - data/hls/train/${key}/cases.jsonl
        - data/hls/train/${key}/receipt.json
      meta: {priority: 3}  # a broken file should stop the run before it trains

  read_test:
    foreach: ${hls.test_folders}
    do:
      wdir: ../..
      cmd: sh workflow/stage read hls test ${key}
      params:
        - hls.test_folders.${key}
      deps: *reader
      outs:
        - data/hls/test/${key}/cases.jsonl
        - data/hls/test/${key}/receipt.json
      meta: {priority: 3}

  # A matrix cannot look up an agent's `kind`, so this stage stands in for the agent's file.
  pin:
    foreach: ${hls.agents}
    do:
      wdir: ../..
      cmd: sh workflow/stage pin hls ${key}
      params:
        - hls.agents.${key}
      deps:
        - src/rlyard/families/hls/agents/${item.kind}.py
        - *launcher
        - *contract
        - *runner
        - *family
        - *settings
      outs:
        - results/hls/agents/${key}/receipt.json
      meta: {priority: 2}

  train:
    matrix:
      agent: ${hls.agents}
      seed: ${hls.seeds}
    wdir: ../..
    cmd: sh workflow/stage train hls ${item.agent} ${item.seed}
    params:
      - hls.agents.${item.agent}
      - hls.train_folders
    deps: &trainer
      - data/hls/train
      - results/hls/agents/${item.agent}/receipt.json
      - &weights src/rlyard/learn/weights.py
      - &optimiser src/rlyard/learn/optimiser.py
      - &neural src/rlyard/families/hls/neural
      - *launcher
      - *contract
      - *runner
      - *family
      - *settings
      - *problem
      - *search
    outs:
      - results/hls/agents/${item.agent}/${item.seed}/weights.safetensors
      - results/hls/agents/${item.agent}/${item.seed}/curve.csv
      - results/hls/agents/${item.agent}/${item.seed}/timings.json
      - results/hls/agents/${item.agent}/${item.seed}/receipt.json
    # Long jobs start first, so that short ones fill the cores at the end.
    meta: &needs {priority: 1, gpu: 1, mem_mb: 16000, minutes: 1440}

  # The search over settings. It has no stages while hls.search.agents is empty.
  cell:
    matrix:
      agent: ${hls.search.agents}
      row: ${hls.search.rows.values}
      column: ${hls.search.columns.values}
      seed: ${hls.search.seeds}
    wdir: ../..
    cmd: sh workflow/stage cell hls ${item.agent} ${item.row} ${item.column} ${item.seed}
    params:
      - hls.agents.${item.agent}
      - hls.train_folders
      - hls.search.rows.setting
      - hls.search.columns.setting
    deps: *trainer
    outs:
      - results/hls/agents/${item.agent}/cells/${item.row},${item.column}/${item.seed}
    meta: *needs

  rank:
    foreach: ${hls.search.agents}
    do:
      wdir: ../..
      cmd: sh workflow/stage rank hls ${item}
      params: [hls.search]
      deps: ["results/hls/agents/${item}/cells", src/rlyard/report, *launcher, *contract, *runner]
      outs:
        - results/hls/agents/${item}/search/ranking.csv
        - results/hls/agents/${item}/search/heat_map.png
        - results/hls/agents/${item}/search/receipt.json

  evaluate:
    matrix:
      agent: ${hls.agents}
      seed: ${hls.seeds}
    wdir: ../..
    cmd: sh workflow/stage evaluate hls ${item.agent} ${item.seed}
    params:
      - hls.evaluation
      - hls.test_folders
    deps:
      - data/hls/test
      - results/hls/agents/${item.agent}/receipt.json
      - results/hls/agents/${item.agent}/${item.seed}/weights.safetensors
      - src/rlyard/families/hls/evaluate.py
      - &scoring src/rlyard/families/hls/scoring.py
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
    outs:
      - results/hls/scores/${item.agent}/${item.seed}/scores.csv
      - results/hls/scores/${item.agent}/${item.seed}/timings.csv
      - results/hls/scores/${item.agent}/${item.seed}/example.json
      - results/hls/scores/${item.agent}/${item.seed}/receipt.json
    meta: {gpu: 1, mem_mb: 8000, minutes: 480}

  baseline:
    foreach: ${hls.baselines}
    do:
      wdir: ../..
      cmd: sh workflow/stage baseline hls ${key}
      params:
        - hls.baselines.${key}
        - hls.seeds
        - hls.evaluation
        - hls.test_folders
      deps:
        - data/hls/test
        - src/rlyard/families/hls/baselines/${item.kind}.py
        - *launcher
        - *contract
        - *runner
        - *family
        - *settings
        - *problem
        - *search
        - *scoring
      outs:
        - results/hls/scores/${key}/scores.csv
        - results/hls/scores/${key}/timings.csv
        - results/hls/scores/${key}/receipt.json

  figures:
    wdir: ../..
    cmd: sh workflow/stage figures hls
    params:
      - hls
    deps:
      - data/hls/test
      - results/hls/agents
      - results/hls/scores
      - src/rlyard/report
      - src/rlyard/families/hls/figures.py
      - src/rlyard/families/hls/gantt.py
      - src/rlyard/files/output.py
      - *launcher
      - *contract
      - *runner
      - *family
      - *settings
      - *problem
    outs:
      - results/sections/hls/section.json
      - results/sections/hls/receipt.json
      - results/hls/summary.csv
      - results/hls/report.html
    plots:
      - results/hls/curves.csv: {cache: false, x: step, y: value, template: scatter}
      - results/hls/figures/scores.png: {cache: false}
      - results/hls/figures/cost.png: {cache: false}
      - results/hls/figures/learning.png: {cache: false}
      - results/hls/figures/gantt.png: {cache: false}
