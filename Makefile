PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test

# Options go in ARGS: make demo ARGS="--seed 3"
demo: .venv/.demo
	$(BIN)/vln-robot demo $(ARGS)

test: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest $(ARGS)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.demo: setup.py | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[ros]"
	touch $@

.venv/.test: setup.py | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[ros,train,dev]"
	touch $@
