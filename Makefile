PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: reproduce test lint setup optima lock

reproduce: setup
	.venv/bin/snakemake
	@echo "The report is results/report.html"

test: lint
	.venv/bin/pytest -n auto --dist loadgroup

lint: setup
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy

setup: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "rlyard needs Python 3.11 or later: name one, as in make PYTHON=python3.12")'
	test -x .venv/bin/pip || $(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --constraint constraints.txt --editable '.[dev]'
	touch $@

# Keep the optima that the study's generate stages proved, so that nobody proves them again.
optima: setup
	.venv/bin/python -m rlyard.families.tsp.optima data/tsp/*/generated

# Pin what .venv holds. A local tag such as +cpu is dropped, so that each machine picks its build.
lock:
	{ echo "# The versions that 'make setup' installs. 'make lock' writes this file."; \
	  .venv/bin/python -m pip freeze --exclude-editable | sed 's/+.*//'; } > constraints.txt
