# `snakemake --cores N` runs config/config.yaml; `--configfile study.yaml` runs another study.
include: "workflow/Snakefile"


rule all:
    input:
        rules.study.input,
    default_target: True
