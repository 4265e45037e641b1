PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
# For a Python that lacks ensurepip, as Debian's does without python3-venv, but has a pip of its own.
BORROW_PIP := { $(PYTHON) -m venv --without-pip .venv && $(PYTHON) -m pip --python $(BIN)/python install --quiet pip; }
# These let glibc keep the memory of freed arrays, which saves a quarter of the time of some fits.
PYTEST := MALLOC_MMAP_THRESHOLD_=33554432 MALLOC_TRIM_THRESHOLD_=268435456 $(BIN)/pytest -q -n auto --dist loadgroup

.PHONY: demo test test-slow lint studies mutations benchmark pins pango

demo: .venv/installed pango
	$(BIN)/reporter demo

test: .venv/installed-dev pango
	$(PYTEST) -m "not slow"

test-slow: .venv/installed-dev pango
	$(PYTEST) -m slow

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

studies: .venv/installed-dev pango
	$(BIN)/python -m tests.studies.calibration
	$(BIN)/python -m tests.studies.options
	$(BIN)/python -m tests.studies.documents
	$(BIN)/python -m tests.studies.programs

mutations: .venv/installed-dev pango
	$(BIN)/python -m tests.studies.mutations

benchmark: .venv/installed-dev pango
	$(BIN)/python -m tests.benchmarks.peers
	$(BIN)/python -m tests.benchmarks.sizes
	$(BIN)/python -m tests.benchmarks.models
	$(BIN)/python -m tests.benchmarks.weekly
	$(BIN)/python -m tests.benchmarks.simulation

pins: .venv/installed-dev
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 --no-header --no-annotate -q -o constraints.txt

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=python3.11")'
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || $(call system,python3-venv,python3-pip,python) || true
	$(PYTHON) -m venv .venv || $(BORROW_PIP)
	$(INSTALL) --editable .
	$(BIN)/python -m compileall -q analyses reporter
	@touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) --editable '.[dev]'
	@touch $@

# The PDF needs Pango, and no other system library. Without it, the other formats are still written and tested.
pango: .venv/installed
	@$(BIN)/python -c 'import weasyprint' >/dev/null 2>&1 || \
		$(call system,libpango-1.0-0 libpangoft2-1.0-0,pango,pango) || \
		echo "Pango could not be installed, so no PDF will be written or tested."

# Install system packages without asking for a password: their names for apt, dnf and Homebrew.
SUDO = $$([ "$$(id -u)" = 0 ] || echo sudo -n)
system = { \
	if command -v apt-get; then $(SUDO) apt-get update -qq; \
		$(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $(1); \
	elif command -v dnf; then $(SUDO) dnf install -q -y $(2); \
	else brew install $(3); fi; } </dev/null >/dev/null 2>&1
