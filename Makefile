STUDY ?= data/studies/paper.yml
PYTHON ?= python3
BIN := .conda/bin

export PYTHONNOUSERSITE := 1

.DEFAULT_GOAL := help
.PHONY: help setup paper data verify reproduce demo lab test lint format bench calibrate record

help: ## List these commands
	@awk -F ':.*## ' '/^[a-z]+:.*## / {printf "make %-10s %s\n", $$1, $$2}' Makefile

setup: ## Create .conda/ if it is missing or out of date (every other command does this first)
	@$(PYTHON) scripts/setup_environment.py

paper: setup ## Build build/<name>/index.html and index.pdf; STUDY=file for another study
	@$(BIN)/dialect-audit run "$(STUDY)"

data: setup ## Fetch the data sets of STUDY, so that the paper and the explorer can show their prompts
	@$(BIN)/dialect-audit data "$(STUDY)"

verify: setup ## Check the recording's checksums, and compute a random sample of it again
	@$(BIN)/dialect-audit verify "$(STUDY)" $(ARGS)

reproduce: setup ## Compute everything anew, which takes hours, and compare; ARGS=--dry-run for how long
	@$(BIN)/dialect-audit reproduce "$(STUDY)" $(ARGS)

demo: setup ## Run a small real model on a few prompts and questions, and build build/demo/
	@$(BIN)/dialect-audit run data/studies/demo.yml

lab: setup lab/explore.ipynb ## Open the explorer in JupyterLab; as root, add ARGS=--allow-root
	PATH="$(CURDIR)/$(BIN):$$PATH" JUPYTER_PREFER_ENV_PATH=1 $(BIN)/jupyter lab \
		--LabApp.default_url=/lab/tree/lab/explore.ipynb $(ARGS)

# A copy that git ignores, since JupyterLab saves outputs into what it opens.
lab/explore.ipynb:
	mkdir -p lab && cp notebooks/explore.ipynb $@

# With more threads than free cores, those of a local model would wait for each other.
# The source is compiled first, since under PYTHONDONTWRITEBYTECODE each kernel would do that anew.
test: setup ## Run the tests; ARGS='-m "not slow"' for the quick ones
	@$(BIN)/python -m compileall -q src
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup --no-loadscope-reorder $(ARGS)

lint: setup ## Check all code with ruff, and the source with mypy
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

format: setup ## Format the code, and write each .ipynb from its .py and the reference from the docstrings
	$(BIN)/ruff check --fix-only --quiet .
	$(BIN)/ruff format .
	$(BIN)/python scripts/pair_notebooks.py
	$(BIN)/python scripts/write_reference.py

bench: setup ## Measure generation, scoring, a cluster, start-up, builds, the gate, the tests, fits and the server client; run it on an idle machine
	$(BIN)/python benchmarks/scoring.py
	$(BIN)/python benchmarks/startup.py
	$(BIN)/python benchmarks/builds.py
	$(BIN)/python benchmarks/gate.py
	$(BIN)/python benchmarks/suite.py
	$(BIN)/python benchmarks/fitting.py
	$(BIN)/python benchmarks/server.py
	$(BIN)/python benchmarks/probabilities.py
	$(BIN)/python benchmarks/cluster.py
	$(BIN)/python benchmarks/large_model.py
	$(BIN)/python benchmarks/generation.py --against llama.cpp llama-pass generate_batch $(ARGS)
	$(BIN)/python benchmarks/generation.py --model allenai/OLMo-2-0425-1B-Instruct $(ARGS)

calibrate: setup ## Check the false-positive rate and coverage of each method on simulated data
	$(BIN)/python benchmarks/calibration.py $(ARGS)

record: setup ## Compute what STUDY lacks, and write its recording
	$(BIN)/dialect-audit record "$(STUDY)" $(patsubst data/studies/%.yml,data/recorded/%,$(filter data/studies/%.yml,$(STUDY))) $(ARGS)
