BIN := .venv/bin
# Prints a Python's version if it is new enough, and can make an environment.
VERSION_OF = $$($(1) -c 'import ensurepip, sys; assert sys.version_info >= (3, 11); \
	print("%d.%d" % sys.version_info[:2])' 2>/dev/null)
# Without PYTHON=..., the first of these that will do. A Mac's own python3 is too old.
FOLDERS := $(subst :, ,$(PATH)) /opt/homebrew/bin /usr/local/bin $(HOME)/.local/bin
CANDIDATES := $(BIN)/python python3 $(wildcard $(addsuffix /python3.[1-9][0-9],$(FOLDERS)) \
	$(HOME)/.pyenv/versions/3.*/bin/python3)
ifndef PYTHON
PYTHON := $(shell for p in $(CANDIDATES); do [ "$(call VERSION_OF,$$p)" ] && echo $$p && break; done)
endif
VERSION := $(if $(PYTHON),$(shell echo "$(call VERSION_OF,$(PYTHON))"))
READY := .venv/.installed-$(VERSION)

.PHONY: demo install quick test lint docs bench calibrate field pins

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

# Checks that each pin has a wheel for each system. It needs uv, and is not part of CI.
pins:
	for system in x86_64-apple-darwin aarch64-apple-darwin x86_64-manylinux_2_28 aarch64-manylinux_2_28; do \
	  for version in 3.11 3.12 3.13 3.14 3.15; do \
	    uv pip compile --quiet pyproject.toml --extra dev --constraint constraints.txt \
	      --only-binary :all: --python-platform $$system --python-version $$version >/dev/null || exit; \
	  done; \
	done

# make calibrate FOLDER, or make calibrate DIR=FOLDER
calibrate: $(READY)
	@$(BIN)/agent-compare calibrate "$(or $(DIR),$(filter-out $@,$(MAKECMDGOALS)))"

ifeq ($(firstword $(MAKECMDGOALS)),calibrate)
.PHONY: $(MAKECMDGOALS)
$(filter-out calibrate,$(MAKECMDGOALS)):
	@:
endif

$(READY): pyproject.toml constraints.txt
ifeq ($(VERSION),)
	@echo 'agent-compare needs Python 3.11 or later, with venv, $(if $(PYTHON),which $(PYTHON) is not,and none was found).'
	@echo 'Get one, and run make again:'
	@echo '  macOS:           brew install python, or the installer at python.org/downloads'
	@echo '  Debian, Ubuntu:  sudo apt install python3-venv, if python3 is new enough'
	@echo '  anywhere:        uv python install'
	@echo 'If you have one already, name it: make demo PYTHON=/path/to/python3'
	@exit 1
endif
	@# An environment of another Python, or one that was left half made, is replaced.
	@[ "$(call VERSION_OF,$(BIN)/python)" = $(VERSION) ] && [ -x $(BIN)/pip ] || \
		$(PYTHON) -m venv --clear .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	$(BIN)/python -m compileall -q compare handrolled sdk_version
	@touch $@
