PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup demo test test-kind lint bench pin

setup: .venv/installed

.venv/installed: pyproject.toml requirements-dev.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or newer is needed: make PYTHON=python3.13 ...")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --no-compile --require-hashes -r requirements-dev.txt
	$(BIN)/pip install --quiet --disable-pip-version-check --no-deps --no-build-isolation --editable .
	@touch $@

demo: setup
	@$(BIN)/kube-retain demo

test: setup
	$(BIN)/pytest

# Needs Docker, kind, kubectl and helm. Takes BASE_IMAGE and KIND_NODE_IMAGE from the environment.
test-kind: setup
	$(BIN)/pytest tests/kind

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports --no-logo

bench: setup
	$(BIN)/python -m benchmarks

# Rewrites the hashed requirements from pyproject.toml. Needs uv.
COMPILE := uv pip compile --quiet --universal --python-version 3.11 --generate-hashes --custom-compile-command "make pin"
pin:
	$(COMPILE) pyproject.toml -o requirements.txt
	$(COMPILE) pyproject.toml --all-extras --constraint requirements.txt -o requirements-dev.txt
