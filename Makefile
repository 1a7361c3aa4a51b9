# Each target sets up what it needs in .venv, with Python 3.11 or newer.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo lint test test-clients test-windows test-oauth

# Loads the example as of its last day, with a cache of its own. Nothing outside .venv is touched.
demo: .venv/installed
	@LIBRARIAN_HOME=.venv/demo LIBRARIAN_NOW=2027-01-01T18:00:00 \
		$(BIN)/librarian context --vault vault-example

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	$(BIN)/pytest -n auto

# Runs the real assistants against a mock model. Needs Linux, unshare and Node 20.
test-clients: .venv/installed-dev
	$(BIN)/python tests/clients/run.py

# Runs the tests on Windows' Python. Needs x86-64 Linux, Wine, MinGW and micromamba.
test-windows: .venv/installed
	$(BIN)/python -m pip install --quiet 'uv>=0.9,<1'
	$(BIN)/python tests/windows/run.py

# Signs in through TLS and a browser. Needs nginx, chromium, openssl and what test-clients does.
test-oauth: .venv/installed-dev
	$(BIN)/python -m pip install --quiet 'playwright>=1.50,<2'
	$(BIN)/python tests/oauth/run.py

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/installed-dev: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@ .venv/installed
