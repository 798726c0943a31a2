PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-real lint benchmarks screenshots

demo: .venv/installed
	$(BIN)/runtop demo

test: .venv/tools-installed
	$(BIN)/pytest -n auto -m "not real"

# Starts a real Slurm, sshd, Prometheus, FUSE mount and trackers; those that are missing are skipped.
test-real: .venv/tools-installed .venv-trackers/installed
	RUNTOP_TRACKERS_PYTHON=$(CURDIR)/.venv-trackers/bin/python $(BIN)/pytest -m real

lint: .venv/tools-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: .venv/tools-installed .venv-trackers/installed
	$(BIN)/python -m benchmarks --peers .venv-trackers/bin

screenshots: .venv/tools-installed
	$(BIN)/python -m screenshots.make

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/tools-installed: .venv/installed
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

# Kept apart, since runtop must read their files without them.
.venv-trackers/installed: tests/real/trackers.txt | .venv/tools-installed
	$(PYTHON) -m venv .venv-trackers
	$(BIN)/uv pip install --quiet --python .venv-trackers/bin/python -r $<
	touch $@
