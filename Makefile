PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH)
BIN := .venv/bin
READY := .venv/.installed

.PHONY: install repro test lint bench deps ship

install: $(READY)

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

# DVC needs a commit, which a ZIP download lacks.
.git:
	git init --quiet
	git add --all
	git -c user.name=cookref -c user.email= commit --quiet --message='Import cookref'

repro: $(READY) | .git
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

deps: $(READY)
	$(BIN)/python -m stages._deps

# make ship VIDEOS=a/folder
CORPUS ?= [mmar,flow_graphs,risec,reciperef,open_recipes,written,spoken_steps]
ship: $(READY)
	$(BIN)/dvc exp run -S 'data.corpus=$(CORPUS)' -S data.videos=$(VIDEOS) -S data.boxes=null
	install -m 644 models/model/* pipeline/cookref/shipped/
