usage:
  mandatory-flags:
    desc: >-
      The rules run in Snakemake's own environment, so install foldwise there, as workflow/envs/foldwise.yaml does.
      This flag lets jobs share warm worker processes.
    flags: --force-use-threads
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: false
