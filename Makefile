PYTHON ?= python3
OLDEST_PYTHON ?= 3.10
PLAIN = .venv-plain
DEV = .venv
LOWEST = .venv-lowest

.PHONY: demo test lint lowest

demo: $(PLAIN)/installed
	$(PLAIN)/bin/textdet detect docs/images/sample.jpg --draw out --overwrite
	@echo "The boxes are drawn in out/sample.jpg"

test: $(DEV)/installed
	TF_NUM_INTRAOP_THREADS=1 $(DEV)/bin/pytest --numprocesses auto --maxprocesses 4 \
		--dist loadfile --no-loadscope-reorder

lint: $(DEV)/installed
	$(DEV)/bin/ruff check .
	$(DEV)/bin/ruff format --check .
	$(DEV)/bin/mypy
	$(DEV)/bin/lint-imports --no-cache

# Detects with the oldest version of each dependency that setup.cfg allows, on OLDEST_PYTHON.
lowest: $(DEV)/installed
	$(DEV)/bin/uv venv --quiet --clear --python '$(OLDEST_PYTHON)' $(LOWEST)
	$(DEV)/bin/uv pip install --quiet --python $(LOWEST) --resolution lowest-direct --editable '.[read]'
	$(DEV)/bin/uv pip install --quiet --python $(LOWEST) hypothesis pytest
	$(LOWEST)/bin/pytest tests/test_packaging.py -k dependencies

$(PLAIN)/installed: setup.cfg pyproject.toml
	$(PYTHON) -m venv $(PLAIN)
	$(PLAIN)/bin/pip install --quiet --no-compile --editable .
	touch $@

# uv fetches and unpacks these large packages side by side.
$(DEV)/installed: setup.cfg pyproject.toml
	$(PYTHON) -m venv $(DEV)
	$(DEV)/bin/pip install --quiet uv
	$(DEV)/bin/uv pip install --quiet --python $(DEV) --editable '.[dev]'
	touch $@
