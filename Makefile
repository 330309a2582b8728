ifeq ($(OS),Windows_NT)
PYTHON ?= py -3
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --editable

RELEASES := 7eeeea7 ab7dc93

.PHONY: play test test-browsers test-release test-wine lint bench screenshot

play: .venv/has-nlk .venv/tried-fast
	@$(BIN)/nlk play $(ARGS)

test: .venv/has-test .venv/tried-fast
	$(BIN)/python -m pytest --numprocesses=auto --maxprocesses=4 $(ARGS)

test-browsers: .venv/has-test-browsers
	$(BIN)/python -m pytest tests/engines/scenario.py $(ARGS)

test-release: .venv/has-test $(RELEASES:%=.venv/release-%/made)
	$(BIN)/python -m pytest tests/release/test_mixed_versions.py --releases=.venv \
		--numprocesses=auto --maxprocesses=4 $(ARGS)

test-wine: .venv/made
	tests/wine/run $(ARGS)

lint: .venv/has-lint .venv/tried-fast node_modules examples/javascript/node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_win32_cache
	$(BIN)/lint-imports
	npm run --silent lint

# A release's environment is made first if ARGS names it.
bench: .venv/has-test .venv/tried-fast $(addsuffix /made,$(filter .venv/release-%,$(ARGS)))
	$(BIN)/python -m benchmarks $(ARGS)

screenshot: .venv/has-test
	$(BIN)/python -m tests.support.screenshot docs/screenshot.svg
	$(BIN)/python -m tests.support.phone_screenshot docs/phone.gif

node_modules: package.json
	npm install --no-audit --no-fund --silent

examples/javascript/node_modules: examples/javascript/package.json
	cd examples/javascript && npm install --no-audit --no-fund --silent

.venv/made:
	@$(PYTHON) -c "import sys; sys.exit(0 if sys.version_info >= (3, 11) else \
		'NLK needs Python 3.11 or later. Name one, as in: make play PYTHON=python3.12')"
	$(PYTHON) -m venv .venv
	@echo > $@

.venv/has-nlk: pyproject.toml .venv/made
	$(INSTALL) .
	@echo > $@

# Building Numba needs LLVM, so it is taken only as a wheel.
.venv/tried-fast: pyproject.toml .venv/made
	@$(INSTALL) ".[fast]" --only-binary=numba,llvmlite,numpy 2> $@ || \
		echo "Numba could not be installed, so there is no expert. The reason is in $@."

.venv/has-%: pyproject.toml .venv/made
	$(INSTALL) ".[$*]"
	@echo > $@

# A release, from git history, in an environment of its own.
.venv/release-%/made: .venv/made
	$(PYTHON) -m venv $(@D)
	git archive --prefix=nlk/ --output=$(@D)/source.tar $*
	$(@D)/$(notdir $(BIN))/python -m pip install --quiet --disable-pip-version-check $(@D)/source.tar
	@echo > $@
