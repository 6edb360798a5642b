# snakemake --profile profiles/slurm      (needs the extra: pip install '.[slurm]')
executor: slurm
jobs: 200
retries: 2               # with more time and memory each time; saved runs are not redone
latency-wait: 60         # a shared disk may show a job's output late
resources:
  shard_minutes: 10      # the work in one job
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 2

# Your cluster may need these. Without an account, the plugin looks for your usual one.
# default-resources:
#   slurm_account: my-account
#   slurm_partition: my-partition
