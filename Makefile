PYTHON ?= python3
PLAIN = .venv-plain
DEV = .venv

.PHONY: demo test lint

demo: $(PLAIN)/installed
	$(PLAIN)/bin/textdet detect docs/images/sample.jpg --draw out --overwrite
	@echo "The boxes are drawn in out/sample.jpg"

test: $(DEV)/installed
	TF_NUM_INTRAOP_THREADS=1 $(DEV)/bin/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: $(DEV)/installed
	$(DEV)/bin/ruff check .
	$(DEV)/bin/ruff format --check .
	$(DEV)/bin/mypy
	$(DEV)/bin/lint-imports --no-cache

$(PLAIN)/installed: PACKAGE = .
$(DEV)/installed: PACKAGE = .[dev]
$(PLAIN)/installed $(DEV)/installed: setup.cfg pyproject.toml
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --no-compile --editable '$(PACKAGE)'
	touch $@
