# The stages of learning from feedback. A stage lists only the params and the source that it uses.
vars:
  - ../../params.yaml

stages:
  generate:
    foreach: [train, test]
    do:
      wdir: ../..
      cmd: sh workflow/stage generate feedback ${item}
      params:
        - feedback.data.${item}
      deps:
        - workflow/stage
        - src/rlyard/contract.py
        - src/rlyard/study/stage
        - src/rlyard/families/feedback/__init__.py
        - src/rlyard/families/feedback/generate.py
        - src/rlyard/families/feedback/settings.py
      outs:
        - data/feedback/${item}/generated/settings.json
        - data/feedback/${item}/generated/receipt.json
      meta: {priority: 2}

  # A matrix cannot look up an agent's `kind`, so this stage stands in for the agent's file.
  pin:
    foreach: ${feedback.agents}
    do:
      wdir: ../..
      cmd: sh workflow/stage pin feedback ${key}
      params:
        - feedback.agents.${key}
      deps:
        - src/rlyard/families/feedback/agents/${item.kind}.py
        - workflow/stage
        - src/rlyard/contract.py
        - src/rlyard/study/stage
        - src/rlyard/families/feedback/__init__.py
        - src/rlyard/families/feedback/settings.py
      outs:
        - results/feedback/agents/${key}/receipt.json
      meta: {priority: 2}

  train:
    matrix:
      agent: ${feedback.agents}
      seed: ${feedback.seeds}
    wdir: ../..
    cmd: sh workflow/stage train feedback ${item.agent} ${item.seed}
    params:
      - feedback.agents.${item.agent}
      - feedback.train_folders
    deps: &trainer
      - data/feedback/train
      - results/feedback/agents/${item.agent}/receipt.json
      - workflow/stage
      - src/rlyard/contract.py
      - src/rlyard/study/stage
      - src/rlyard/families/feedback/__init__.py
      - src/rlyard/families/feedback/belief.py
      - src/rlyard/families/feedback/generate.py
      - src/rlyard/families/feedback/guessers.py
      - src/rlyard/families/feedback/pegs.py
      - src/rlyard/families/feedback/scoring.py
      - src/rlyard/families/feedback/settings.py
      - src/rlyard/learn/weights.py
    outs:
      - results/feedback/agents/${item.agent}/${item.seed}/weights.safetensors
      - results/feedback/agents/${item.agent}/${item.seed}/curve.csv
      - results/feedback/agents/${item.agent}/${item.seed}/timings.json
      - results/feedback/agents/${item.agent}/${item.seed}/receipt.json
    meta: &needs {priority: 1, minutes: 1440}

  # The search over settings. It has no stages while feedback.search.agents is empty.
  cell:
    matrix:
      agent: ${feedback.search.agents}
      row: ${feedback.search.rows.values}
      column: ${feedback.search.columns.values}
      seed: ${feedback.search.seeds}
    wdir: ../..
    cmd: sh workflow/stage cell feedback ${item.agent} ${item.row} ${item.column} ${item.seed}
    params:
      - feedback.agents.${item.agent}
      - feedback.train_folders
      - feedback.search.rows.setting
      - feedback.search.columns.setting
    deps: *trainer
    outs:
      - results/feedback/agents/${item.agent}/cells/${item.row},${item.column}/${item.seed}
    meta: *needs

  rank:
    foreach: ${feedback.search.agents}
    do:
      wdir: ../..
      cmd: sh workflow/stage rank feedback ${item}
      params: [feedback.search]
      deps:
        - results/feedback/agents/${item}/cells
        - src/rlyard/report
        - workflow/stage
        - src/rlyard/contract.py
        - src/rlyard/study/stage
        - src/rlyard/families/feedback/__init__.py
        - src/rlyard/families/feedback/settings.py
      outs:
        - results/feedback/agents/${item}/search/ranking.csv
        - results/feedback/agents/${item}/search/heat_map.png
        - results/feedback/agents/${item}/search/receipt.json

  evaluate:
    matrix:
      agent: ${feedback.agents}
      seed: ${feedback.seeds}
    wdir: ../..
    cmd: sh workflow/stage evaluate feedback ${item.agent} ${item.seed}
    params:
      - feedback.evaluation
      - feedback.test_folders
    deps:
      - data/feedback/test
      - results/feedback/agents/${item.agent}/receipt.json
      - results/feedback/agents/${item.agent}/${item.seed}/weights.safetensors
      - workflow/stage
      - src/rlyard/contract.py
      - src/rlyard/study/stage
      - src/rlyard/families/feedback/__init__.py
      - src/rlyard/families/feedback/belief.py
      - src/rlyard/families/feedback/evaluate.py
      - src/rlyard/families/feedback/generate.py
      - src/rlyard/families/feedback/guessers.py
      - src/rlyard/families/feedback/pegs.py
      - src/rlyard/families/feedback/scoring.py
      - src/rlyard/families/feedback/settings.py
      - src/rlyard/learn/weights.py
    outs:
      - results/feedback/scores/${item.agent}/${item.seed}/scores.csv
      - results/feedback/scores/${item.agent}/${item.seed}/timings.csv
      - results/feedback/scores/${item.agent}/${item.seed}/receipt.json

  baseline:
    foreach: ${feedback.baselines}
    do:
      wdir: ../..
      cmd: sh workflow/stage baseline feedback ${key}
      params:
        - feedback.baselines.${key}
        - feedback.seeds
        - feedback.evaluation
        - feedback.test_folders
      deps:
        - data/feedback/test
        - src/rlyard/families/feedback/baselines/${item.kind}.py
        - workflow/stage
        - src/rlyard/contract.py
        - src/rlyard/study/stage
        - src/rlyard/families/feedback/__init__.py
        - src/rlyard/families/feedback/generate.py
        - src/rlyard/families/feedback/guessers.py
        - src/rlyard/families/feedback/pegs.py
        - src/rlyard/families/feedback/scoring.py
        - src/rlyard/families/feedback/settings.py
      outs:
        - results/feedback/scores/${key}/scores.csv
        - results/feedback/scores/${key}/timings.csv
        - results/feedback/scores/${key}/receipt.json

  figures:
    wdir: ../..
    cmd: sh workflow/stage figures feedback
    params:
      - feedback
    deps:
      - data/feedback/test
      - results/feedback/agents
      - results/feedback/scores
      - src/rlyard/report
      - workflow/stage
      - src/rlyard/contract.py
      - src/rlyard/study/stage
      - src/rlyard/families/feedback/__init__.py
      - src/rlyard/families/feedback/figures.py
      - src/rlyard/families/feedback/settings.py
    outs:
      - results/sections/feedback/section.json
      - results/sections/feedback/receipt.json
      - results/feedback/summary.csv
      - results/feedback/report.html
    plots:
      - results/feedback/curves.csv: {cache: false, x: step, y: value, template: scatter}
      - results/feedback/figures/scores.png: {cache: false}
      - results/feedback/figures/cost.png: {cache: false}
      - results/feedback/figures/learning.png: {cache: false}
      - results/feedback/figures/attempts.png: {cache: false}
