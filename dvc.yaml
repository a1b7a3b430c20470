# The report. Each family's stages are in workflow/<family>/dvc.yaml, and DVC follows the
# report's inputs into them.
stages:
  report:
    cmd: sh workflow/stage report
    params:
      - params.yaml:
    deps:
      - results/sections
      - workflow/stage
      - src/rlyard/contract.py
      - src/rlyard/study/stage
      - src/rlyard/report
    outs:
      - results/report.html
    metrics:
      - results/metrics.json: {cache: false}
    plots:  # unlike `outs`, this list can keep a file in git and still use the run cache
      - results/summary.csv: {cache: false, x: estimate, y: method, template: scatter}
