# The environment for Snakemake and all its jobs. In a clone: conda env create --file workflow/envs/foldwise.yaml
name: foldwise
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - pip
  - pip:
      - --constraint ../../constraints.txt
      - ../..
