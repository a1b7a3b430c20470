# snakemake --profile profiles/slurm. The default profile applies too. See docs/clusters.md.
executor: slurm
jobs: 100                     # in the queue at once
keep-going: true              # a failed job stops only what needs it
latency-wait: 60              # seconds for a job's files to appear on this machine
slurm-status-command: squeue  # works without accounting; sacct is better where there is some
slurm-init-seconds-before-status-checks: 10
# default-resources: {slurm_account: mine, slurm_partition: batch}
# config: [gpu_partition=a100]  # for the stages that take a GPU; one that has GPUs, unless given
