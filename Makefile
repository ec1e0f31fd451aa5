PYTHON ?= python3
BIN := .venv/bin
FITS := train-tagger train-judge train-rule_tagger train-rule_judge train-answerer

# Modules are compiled when they are first imported, and the tests start many processes.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-interfaces test-memory test-core test-ladybug clients lint models train $(FITS)

demo: .venv/installed
	$(BIN)/memory demo $(if $(LOCOMO),--locomo "$(LOCOMO)")

# In parts, which `make --jobs` runs side by side.
test: test-interfaces test-core test-memory test-ladybug

test-interfaces: models
	$(BIN)/pytest -q tests/memory/interfaces

test-memory: models
	$(BIN)/pytest -q tests/memory --ignore tests/memory/interfaces

test-core: models
	$(BIN)/pytest -q --ignore tests/memory

# The two engines can't load in one process, so the store's tests run a second time.
test-ladybug: models
	MEMORY_ENGINE=ladybug $(BIN)/pytest -q tests/store

# Real coding agents against a scripted model. It installs them, so it is no part of `make test`.
clients: models
	$(BIN)/python -m tests.clients $(CLIENTS)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Each takes one core, so `make --jobs=2 train` fits them side by side. training/README.md has the details.
train: $(FITS)
	$(BIN)/python -m training.score

$(FITS): .venv/installed
	$(BIN)/python -m training $(@:train-%=%) $(if $(PUBLIC),--public "$(PUBLIC)")

models: .venv/installed
	$(BIN)/memory doctor --fetch --store .venv/doctor-store

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --no-compile -c constraints.txt -e ".[dev]"
	touch $@
