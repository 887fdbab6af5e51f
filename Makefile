PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test

# Options go in ARGS: make demo ARGS="--seed 3"
demo: .venv/.demo
	$(BIN)/vln-robot demo $(ARGS)

test: .venv/.interfaces .venv/.habitat
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest $(ARGS)
	.venv/habitat/bin/python -m pytest test/habitat

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.demo: setup.py | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[ros]"
	touch $@

.venv/.test: setup.py | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[ros,train,interfaces,dev]"
	touch $@

# PyPI's ROS wheels name the Python of the machine that built them.
.venv/.interfaces: export PATH := $(CURDIR)/$(BIN):$(PATH)
.venv/.interfaces: export AMENT_PREFIX_PATH := $(CURDIR)/.venv
.venv/.interfaces: .venv/.test interfaces/CMakeLists.txt $(wildcard interfaces/action/*)
	sed -i -E 's#/opt/python/cp[0-9]+-cp[0-9]+/include/[^;"]*#$(CURDIR)/.venv/include#g; s#/opt/python/cp[0-9]+-cp[0-9]+#$(CURDIR)/.venv#g' .venv/share/*/cmake/*.cmake
	$(BIN)/cmake -S interfaces -B .venv/build --log-level=WARNING -DCMAKE_PREFIX_PATH=$(CURDIR)/.venv \
	    -DCMAKE_INSTALL_PREFIX=$(CURDIR)/.venv -DPython3_EXECUTABLE=$(CURDIR)/$(BIN)/python
	$(BIN)/cmake --build .venv/build --target install > .venv/build/log
	touch $@

# habitat-lab pins NumPy 1.26, so it has an environment of its own, which borrows torch and pytest.
PACKAGES := -c "import site; print(site.getsitepackages()[0])"
.venv/.habitat: .venv/.test
	$(PYTHON) -m venv --clear .venv/habitat
	.venv/habitat/bin/pip install --quiet --no-compile --editable ".[ros,habitat]"
	$(BIN)/python $(PACKAGES) > "$$(.venv/habitat/bin/python $(PACKAGES))/borrowed.pth"
	touch $@
