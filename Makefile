PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip --disable-pip-version-check --quiet

.PHONY: run install test test-slow train train-matcher train-fixes bench bench-site bench-failures bench-stalls fuzz lint lock messages

run: install
	$(BIN)/dejalog serve --demo

install: .venv/.runtime

test: .venv/.dev
	$(BIN)/python -m tests.run

test-slow: .venv/.dev .venv/.lab .venv/.extras
	$(BIN)/pytest -m slow -n 2 --dist worksteal

train: .venv/.lab
	$(BIN)/python -m kb.analysis.training $(FILES)

train-matcher: .venv/.lab
	$(BIN)/python -m kb.matching.training $(FILES)

train-fixes: .venv/.lab
	$(BIN)/python -m kb.fixes.training $(FILES)

bench: .venv/.lab
	$(BIN)/python -m benchmarks.analysis $(FILES)

bench-site: .venv/.dev .venv/.lab
	$(BIN)/python -m benchmarks.site $(ARGS)

bench-failures: .venv/.dev
	$(BIN)/python -m benchmarks.failures $(ARGS)

bench-stalls: .venv/.dev
	$(BIN)/python -m benchmarks.stalls $(ARGS)

fuzz: .venv/.fuzz
	$(BIN)/python -m benchmarks.fuzz $(ARGS)

# Two of these checks load the settings, which must not touch a real site's data.
lint: export DEJALOG_DATA_DIR := $(CURDIR)/.venv/lint-data
lint: export DATABASE_URL :=
lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/dejalog makemigrations --check --dry-run

# Needs GNU gettext. Installing compiles the result.
messages: .venv/.runtime
	$(BIN)/dejalog makemessages --locale zh_Hans --no-location --no-obsolete --no-wrap --ignore tests

# Needs uv. Pinned versions stay as they are unless ARGS says --upgrade.
lock: COMPILE := uv pip compile --quiet --universal --python-version 3.11 --generate-hashes \
	--custom-compile-command "make lock" $(ARGS)
lock:
	$(COMPILE) pyproject.toml -o requirements/runtime.lock
	$(COMPILE) pyproject.toml --extra ocr -c requirements/runtime.lock -o requirements/ocr.lock
	$(COMPILE) --group dev -c requirements/runtime.lock -o requirements/dev.lock
	$(COMPILE) --group lab -c requirements/runtime.lock -c requirements/dev.lock -o requirements/lab.lock

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Dejalog needs Python 3.11 or later. Name one: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv || (rm -rf .venv && false)

.venv/.runtime: requirements/runtime.lock pyproject.toml $(wildcard kb/locale/*/*/*.po) | $(BIN)/python
	$(PIP) install --require-hashes -r requirements/runtime.lock
	$(PIP) install --no-deps --editable .
	touch $@

.venv/.dev: requirements/dev.lock .venv/.runtime
	$(PIP) install --require-hashes -r requirements/dev.lock
	touch $@

# In no lock, because atheris is built for few platforms and nothing else needs it.
.venv/.fuzz: .venv/.runtime
	$(PIP) install 'atheris>=3,<4'
	touch $@

# PyTorch is in no lock, because each platform has its own build. CONTRIBUTING.md names the small one.
.venv/.extras: requirements/ocr.lock .venv/.runtime
	$(PIP) install --require-hashes -r requirements/ocr.lock
	$(PIP) install 'torch==2.13.0' 'sentence-transformers>=5'
	touch $@

.venv/.lab: requirements/lab.lock .venv/.runtime
	$(PIP) install --require-hashes -r requirements/lab.lock
	touch $@
