site_name: foldwise
site_description: Which model is better on your data, and whether the difference can be trusted
use_directory_urls: false # so that the site opens from a folder, with no server
theme:
  font: false
  features: [navigation.sections, search.highlight, content.code.copy]
markdown_extensions:
  - tables
  - pymdownx.superfences
  - toc: {permalink: true}
plugins:
  - search
  - offline
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            heading_level: 3
            members_order: source
            separate_signature: true
            show_bases: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false
nav:
  - index.md
  - Tutorials: [walk-through.md, clinical-study.md, omics-study.md]
  - Run a study: [commands.md, data.md, audit.md, study-file.md, models.md, steps.md, sites.md, analyses.md]
  - Use the answer: [report.md, across-datasets.md, saved-models.md, predictions.md]
  - Python and clusters: [python.md, adding-a-learner.md, cache.md, cluster.md]
  - Why you can trust it: [methods.md, verdicts.md, baselines.md, reproductions.md, speed.md]
  - Reference: [settings.md, api.md, trees.md, architecture.md]
