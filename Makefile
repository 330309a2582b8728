ifeq ($(OS),Windows_NT)
PYTHON ?= py -3
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --editable

.PHONY: play test lint bench screenshot

play: .venv/has-nlk
	@$(BIN)/nlk play $(ARGS)

test: .venv/has-test
	$(BIN)/python -m pytest --numprocesses=auto --maxprocesses=4 $(ARGS)

lint: .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_win32_cache
	$(BIN)/lint-imports

bench: .venv/has-test
	$(BIN)/python -m benchmarks $(ARGS)

screenshot: .venv/has-test
	$(BIN)/python -m tests.support.screenshot docs/screenshot.svg

.venv/made:
	@$(PYTHON) -c "import sys; sys.exit(0 if sys.version_info >= (3, 11) else \
		'NLK needs Python 3.11 or later. Name one, as in: make play PYTHON=python3.12')"
	$(PYTHON) -m venv .venv
	@echo > $@

.venv/has-nlk: pyproject.toml .venv/made
	$(INSTALL) .
	@echo > $@

.venv/has-%: pyproject.toml .venv/made
	$(INSTALL) ".[$*]"
	@echo > $@
