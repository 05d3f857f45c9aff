PYTHON ?= python3
CORES ?= all
BIN := .venv/bin

.PHONY: study test docs lowest setup constraints

study: setup
	$(BIN)/snakemake --cores $(CORES)

test: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest --numprocesses auto --dist worksteal

# The manual as a searchable site: open site/index.html.
docs: setup
	$(BIN)/zensical build --strict

# A small study with the oldest versions that pyproject.toml allows.
lowest: setup
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/lowest
	$(BIN)/uv pip install --quiet --python .venv/lowest --resolution lowest-direct --editable .
	.venv/lowest/bin/python scripts/smoke_study.py

setup: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "foldwise needs Python 3.11 or later: make PYTHON=...")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[test]'
	touch $@

constraints:
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate --extra test \
		--output-file constraints.txt pyproject.toml
