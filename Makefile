PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: demo install quick test lint docs bench calibrate field

demo: $(READY)
	@$(BIN)/agent-compare

install: $(READY)

quick: $(READY)
	$(BIN)/pytest -q -n auto -m "not slow"

test: $(READY)
	$(BIN)/pytest -q -n auto --dist worksteal

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

docs: $(READY)
	PATH="$(CURDIR)/$(BIN):$$PATH" python -m tests.generated

bench: $(READY)
	$(BIN)/python -m tests.benchmark.measure

# Other frameworks, in an environment of their own. It takes a while, and is not part of CI.
field: $(READY)
	$(PYTHON) -m venv docs/field/.venv
	docs/field/.venv/bin/python -m pip install --quiet --requirement docs/field/requirements.txt
	npm install --silent --no-package-lock --prefix docs/field
	PATH="$(CURDIR)/docs/field/.venv/bin:$$PATH" $(BIN)/python -m tests.field

# make calibrate FOLDER, or make calibrate DIR=FOLDER
calibrate: $(READY)
	@$(BIN)/agent-compare calibrate "$(or $(DIR),$(filter-out $@,$(MAKECMDGOALS)))"

ifeq ($(firstword $(MAKECMDGOALS)),calibrate)
.PHONY: $(MAKECMDGOALS)
$(filter-out calibrate,$(MAKECMDGOALS)):
	@:
endif

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	$(BIN)/python -m compileall -q compare handrolled sdk_version
	@touch $@
