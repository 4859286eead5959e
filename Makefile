# Each target sets up what it needs in .venv: only Python 3.11+, a C compiler and make are assumed.
PYTHON ?= python3
BIN := .venv/bin
COMPILED := $(shell grep -rl --include='*.py' '^. cython:' src) $(shell find src -name '*.pxd')

.PHONY: serve install test sanitize lint benchmarks

serve: install
	$(BIN)/hamsift serve $(ARGS)

install: .venv/all.stamp

test: .venv/dev.stamp
	$(BIN)/pytest $(ARGS)

sanitize: .venv/dev.stamp
	scripts/sanitize tests/message tests/features tests/model $(ARGS)

lint: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: .venv/bench.stamp
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/%.stamp: pyproject.toml setup.py $(COMPILED) | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
