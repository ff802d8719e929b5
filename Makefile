# Each target sets up what it needs. Python 3.11 or newer and make are enough.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --constraints constraints.txt
WORKSPACES := workspaces
ARGS :=
# The tests already use every core, so more threads would only spin.
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n auto

.PHONY: demo run test test-slow lint peers constraints

demo: .venv/installed $(WORKSPACES)/demo/steelcast.toml
	@$(BIN)/steelcast run --workspace $(WORKSPACES)/demo

# Offline: make run ARGS="--from-files DIR"
run: .venv/installed $(WORKSPACES)/us-cold-rolled/steelcast.toml
	@$(BIN)/steelcast run --workspace $(WORKSPACES)/us-cold-rolled $(ARGS)

test: .venv/installed-dev
	$(PYTEST) --dist worksteal -m "not slow" $(ARGS)

# Needs Chromium and PostgreSQL's server programs.
test-slow: .venv/installed-dev
	$(PYTEST) --maxprocesses 4 --dist worksteal -m slow $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# The benchmarks' rivals need an older pandas, so they have an environment of their own.
peers: .venv/installed-dev
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install --quiet --requirement benchmarks/peers/requirements.txt

constraints: $(BIN)/uv
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file constraints.txt

$(WORKSPACES)/%/steelcast.toml: | .venv/installed
	@$(BIN)/steelcast init $(@D) --preset $* > /dev/null

.venv/installed: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) --python $(BIN)/python --editable .
	@touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) --python $(BIN)/python --editable ".[dev,postgres]"
	@touch $@

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet "uv>=0.14,<1"
