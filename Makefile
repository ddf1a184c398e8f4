PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH)
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt --editable
PIPELINE := .venv/.pipeline
READY := .venv/.installed

.PHONY: install repro test lint bench ship

install: $(READY)

$(PIPELINE): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) '.[pipeline]'
	touch $@

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) '.[dev]'
	touch $(PIPELINE) $@

# DVC needs a commit, which a ZIP download lacks.
.git:
	git init --quiet
	git add --all
	git -c user.name=cookref -c user.email= commit --quiet --message='Import cookref'

repro: $(PIPELINE) | .git
	$(BIN)/dvc repro
	@echo "The scores are in reports/metrics.json, and the report in reports/report.html."

# Much of the tests' time is in starting programs, which a second thread does not shorten.
test: $(READY)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist worksteal

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY)
	$(BIN)/python -m benchmarks $(ONLY)

# make ship VIDEOS=a/folder
CORPUS ?= [mmar,flow_graphs,risec,reciperef,open_recipes,written,spoken_steps]
ship: $(PIPELINE)
	$(BIN)/dvc exp run -S 'data.corpus=$(CORPUS)' -S data.videos=$(VIDEOS) -S data.boxes=null
	install -m 644 models/model/* pipeline/cookref/shipped/
