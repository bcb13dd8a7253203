PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses 3 --dist loadfile

.PHONY: run test test-slow test-all test-postgres test-install lint docs bench faults fuzz runtimes pins

run: .venv/has-requirements  ## ARGS="--port 8080" passes options on
	exec $(BIN)/selfimprove serve $(ARGS)

test: .venv/has-requirements-dev
	$(PYTEST) -m "not slow" $(ARGS)

test-slow: .venv/has-requirements-dev
	$(PYTEST) -m slow $(ARGS)

test-all: .venv/has-requirements-dev
	$(PYTEST) $(ARGS)

# The database tests, on a throwaway cluster. pg_virtualenv comes with Debian's PostgreSQL;
# elsewhere, set SELFIMPROVE_TEST_DATABASE_URL yourself and run `make test-all`.
test-postgres: .venv/has-requirements-dev
	pg_virtualenv -t -o fsync=off -o full_page_writes=off sh -c '\
		SELFIMPROVE_TEST_DATABASE_URL=postgres://$$PGUSER:$$PGPASSWORD@$$PGHOST:$$PGPORT/postgres \
		$(PYTEST) -m database $(ARGS)'

test-install: .venv/has-requirements-dev
	$(BIN)/pytest tests/packaging/installs.py

lint: export SELFIMPROVE_HOME := $(CURDIR)/.venv/scratch-home
lint: export DATABASE_URL :=
lint: .venv/has-requirements-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/python manage.py makemigrations --check --dry-run

docs: .venv/has-requirements-dev
	$(BIN)/python -m tests.tools.references

BENCHMARKS := grouping decisions transcripts redaction extraction recall replay hook_speed guard_speed busy_hooks scan_speed \
	import_speed move_speed capture_speed recall_speed memory_speed page_speed totals_speed review_speed storage idle_memory
bench: .venv/has-requirements-dev
	for name in $(BENCHMARKS); do $(BIN)/python -m tests.benchmarks.$$name || exit; echo; done

faults: .venv/has-requirements-dev
	$(BIN)/python -m tests.tools.faults $(ARGS)

fuzz: .venv/has-requirements-dev
	$(BIN)/python -m tests.tools.fuzz $(ARGS)

runtimes: .venv/has-requirements-dev
	$(BIN)/python -m tests.tools.runtimes $(ARGS)

PIN = uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate
pins:
	$(PIN) pyproject.toml -o requirements.txt
	$(PIN) pyproject.toml --group dev -c requirements.txt -o requirements-dev.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/has-%: %.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --requirement $< --editable .
	touch $@
