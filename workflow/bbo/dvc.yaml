# The black-box optimisation stages. A stage lists only the params and the source that it uses.
vars:
  - ../../params.yaml

stages:
  generate:
    foreach: ${bbo.data}
    do:
      wdir: ../..
      cmd: sh workflow/stage generate bbo ${key}
      params:
        - bbo.data.${key}
      deps:
        - ${item.own_file}
        - &launcher workflow/stage
        - &contract src/rlyard/contract.py
        - &runner src/rlyard/study/stage
        - &family src/rlyard/families/bbo/__init__.py
        - &settings src/rlyard/families/bbo/settings.py
        - &problems src/rlyard/families/bbo/problems
        - src/rlyard/families/bbo/generate.py
        - src/rlyard/families/bbo/reference.py
        - src/rlyard/families/bbo/baselines/shade.py
        - &search src/rlyard/families/bbo/search
        - &running src/rlyard/families/bbo/running.py
        - &targets src/rlyard/families/bbo/targets.py
        - &scoring src/rlyard/families/bbo/scoring.py
        - &records src/rlyard/families/bbo/records.py
      outs:
        - data/bbo/${key}/generated/problems.json
        - data/bbo/${key}/generated/receipt.json
      meta: {priority: 4}

  # A matrix cannot look up an agent's `kind`, so this stage stands in for the agent's file.
  pin:
    foreach: ${bbo.agents}
    do:
      wdir: ../..
      cmd: sh workflow/stage pin bbo ${key}
      params:
        - bbo.agents.${key}
      deps:
        - src/rlyard/families/bbo/agents/${item.kind}.py
        - *launcher
        - *contract
        - *runner
        - *family
        - *settings
      outs:
        - results/bbo/agents/${key}/receipt.json
      meta: {priority: 3}

  train:
    matrix:
      agent: ${bbo.agents}
      seed: ${bbo.seeds}
    wdir: ../..
    cmd: sh workflow/stage train bbo ${item.agent} ${item.seed}
    params:
      - bbo.agents.${item.agent}
      - bbo.train_folders
    deps: &trainer
      - data/bbo/train
      - results/bbo/agents/${item.agent}/receipt.json
      - &weights src/rlyard/learn/weights.py
      - &optimiser src/rlyard/learn/optimiser.py
      - &ppo src/rlyard/learn/ppo.py
      - *search
      - &neural src/rlyard/families/bbo/neural
      - &training src/rlyard/families/bbo/training
      - *running
      - *targets
      - *launcher
      - *contract
      - *runner
      - *family
      - *settings
      - *problems
    outs:
      - results/bbo/agents/${item.agent}/${item.seed}/weights.safetensors
      - results/bbo/agents/${item.agent}/${item.seed}/curve.csv
      - results/bbo/agents/${item.agent}/${item.seed}/timings.json
      - results/bbo/agents/${item.agent}/${item.seed}/receipt.json
    # Long jobs start first, so that short ones fill the cores at the end.
    meta: &needs {priority: 1, gpu: 1, mem_mb: 16000, minutes: 1440}

  # The search over settings. It has no stages while bbo.search.agents is empty.
  cell:
    matrix:
      agent: ${bbo.search.agents}
      row: ${bbo.search.rows.values}
      column: ${bbo.search.columns.values}
      seed: ${bbo.search.seeds}
    wdir: ../..
    cmd: sh workflow/stage cell bbo ${item.agent} ${item.row} ${item.column} ${item.seed}
    params:
      - bbo.agents.${item.agent}
      - bbo.train_folders
      - bbo.search.rows.setting
      - bbo.search.columns.setting
    deps: *trainer
    outs:
      - results/bbo/agents/${item.agent}/cells/${item.row},${item.column}/${item.seed}
    meta: *needs

  rank:
    foreach: ${bbo.search.agents}
    do:
      wdir: ../..
      cmd: sh workflow/stage rank bbo ${item}
      params: [bbo.search]
      deps: ["results/bbo/agents/${item}/cells", src/rlyard/report, *launcher, *contract, *runner]
      outs:
        - results/bbo/agents/${item}/search/ranking.csv
        - results/bbo/agents/${item}/search/heat_map.png
        - results/bbo/agents/${item}/search/receipt.json

  evaluate:
    matrix:
      agent: ${bbo.agents}
      seed: ${bbo.seeds}
    wdir: ../..
    cmd: sh workflow/stage evaluate bbo ${item.agent} ${item.seed}
    params:
      - bbo.evaluation
      - bbo.test_folders
    deps:
      - data/bbo/test
      - results/bbo/agents/${item.agent}/receipt.json
      - results/bbo/agents/${item.agent}/${item.seed}/weights.safetensors
      - src/rlyard/families/bbo/evaluate.py
      - *scoring
      - *records
      - *launcher
      - *contract
      - *runner
      - *family
      - *settings
      - *problems
      - *weights
      - *optimiser
      - *ppo
      - *search
      - *neural
      - *training
      - *running
      - *targets
    outs:
      - results/bbo/scores/${item.agent}/${item.seed}/scores.csv
      - results/bbo/scores/${item.agent}/${item.seed}/timings.csv
      - results/bbo/scores/${item.agent}/${item.seed}/runs
      - results/bbo/scores/${item.agent}/${item.seed}/choices.safetensors
      - results/bbo/scores/${item.agent}/${item.seed}/receipt.json
    meta: {gpu: 1, mem_mb: 8000, minutes: 480}

  baseline:
    foreach: ${bbo.baselines}
    do:
      wdir: ../..
      cmd: sh workflow/stage baseline bbo ${key}
      params:
        - bbo.baselines.${key}
        - bbo.seeds
        - bbo.evaluation
        - bbo.test_folders
      deps:
        - data/bbo/test
        - src/rlyard/families/bbo/baselines/${item.kind}.py
        - *launcher
        - *contract
        - *runner
        - *family
        - *settings
        - *problems
        - *search
        - *running
        - *targets
        - *scoring
        - *records
      outs:
        - results/bbo/scores/${key}/scores.csv
        - results/bbo/scores/${key}/timings.csv
        - results/bbo/scores/${key}/runs
        - results/bbo/scores/${key}/receipt.json
      meta: {priority: 2}  # cma_es is the longest job of all

  figures:
    wdir: ../..
    cmd: sh workflow/stage figures bbo
    params:
      - bbo
    deps:
      - data/bbo/test
      - results/bbo/agents
      - results/bbo/scores
      - src/rlyard/report
      - src/rlyard/families/bbo/figures.py
      - src/rlyard/families/bbo/reporting
      - *launcher
      - *contract
      - *runner
      - *family
      - *settings
      - *problems
      - *targets
      - *records
    outs:
      - results/sections/bbo/section.json
      - results/sections/bbo/receipt.json
      - results/bbo/summary.csv
      - results/bbo/report.html
      - results/bbo/iohanalyzer.zip
    plots:
      - results/bbo/curves.csv: {cache: false, x: step, y: value, template: scatter}
      - results/bbo/figures/scores.png: {cache: false}
      - results/bbo/figures/cost.png: {cache: false}
      - results/bbo/figures/learning.png: {cache: false}
      - results/bbo/figures/runtimes.png: {cache: false}
      - results/bbo/figures/convergence.png: {cache: false}
      - results/bbo/figures/choices.png: {cache: false}
