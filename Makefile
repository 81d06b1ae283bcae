PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
TORCH := torch==2.13.0

.PHONY: demo test lint install-check bench

demo: $(VENV)/.saslm
	$(BIN)/saslm evaluate --checkpoint openai-community/gpt2 --out demo-results

# Two workers of one thread each are quicker than one of two, since the test models are tiny.
test: $(VENV)/.dev
	$(BIN)/python -m compileall -q saslm
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n 2 --dist loadfile

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict saslm

install-check: $(VENV)/.dev
	.ci/install-check $(BIN)/python

# One at a time: torch slows many times over when it shares its cores.
bench: $(VENV)/.bench
	for name in $(BENCHMARKS); do $(BIN)/python benchmarks/$$name.py || exit; done
BENCHMARKS ?= $(filter-out common devices %_fit,$(basename $(notdir $(wildcard benchmarks/*.py))))

# On Linux the default build of torch brings gigabytes of CUDA, so without a GPU ask for the CPU build:
# from pip if it is set up to find one, or else from uv, which knows where PyTorch keeps it.
# Only that needs an exact release. Elsewhere pip takes any in pyproject.toml's range, as macOS 13 needs.
$(VENV)/.torch:
	$(PYTHON) -m venv $(VENV)
	if [ "$$(uname)" = Linux ] && ! command -v nvidia-smi >/dev/null; then \
		$(BIN)/pip install -q "$(TORCH)+cpu" \
		|| { $(BIN)/pip install -q uv && $(BIN)/uv pip install -q -p $(BIN)/python --torch-backend cpu "$(TORCH)"; } \
		|| echo "No CPU build of torch was found, so the default build is used."; \
	fi
	touch $@

$(VENV)/.saslm: pyproject.toml $(VENV)/.torch
	$(BIN)/pip install -q -e .
	touch $@

$(VENV)/.dev: pyproject.toml $(VENV)/.torch
	$(BIN)/pip install -q -e ".[dev,lm-eval]"
	touch $@ $(VENV)/.saslm

$(VENV)/.bench: pyproject.toml $(VENV)/.torch
	$(BIN)/pip install -q -e ".[dev,bench]"
	touch $@
