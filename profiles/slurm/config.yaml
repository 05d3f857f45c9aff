executor: slurm
jobs: 100
# Each retry asks for twice the memory and three times the time, up to what the partition allows.
retries: 2
latency-wait: 60
slurm-init-seconds-before-status-checks: 2

# Name your account and partition here, or in a profile of your own (docs/cluster.md).
# default-resources:
#   slurm_account: my_lab
#   slurm_partition: compute
