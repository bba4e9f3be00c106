PYTHON ?= python3
BIN := .venv/bin
BENCH := .venv-bench/bin
INSTALL := -m pip install --quiet --constraint constraints.txt

# Threads that spin for long while they wait make small networks crawl on a busy machine.
test: export GOMP_SPINCOUNT ?= 10000

.PHONY: reproduce test lint lab publish bench

reproduce: .venv/ready
	$(BIN)/anomaly-lib reproduce --profile quick --out results/quick

test: .venv/ready
	ANOMALY_LIB_OFFLINE=1 $(BIN)/pytest --nbval --nbval-current-env tests notebooks

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

lab: .venv/ready
	$(BIN)/jupyter lab notebooks/00_index.ipynb

# Rewrites the committed results. The second pass reads every run from the ledger, as readers do.
publish: .venv/ready
	$(BIN)/anomaly-lib reproduce --profile paper --out .
	$(BIN)/anomaly-lib reproduce --profile paper --out .

bench: .venv-bench/ready
	$(BENCH)/python -m benchmarks $(CASES)

.venv/ready: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python $(INSTALL) --editable ".[lab,cluster,test]"
	touch $@

.venv-bench/ready: pyproject.toml constraints.txt benchmarks/peers.txt
	$(PYTHON) -m venv .venv-bench
	$(BENCH)/python $(INSTALL) --editable . --requirement benchmarks/peers.txt
	$(BENCH)/python $(INSTALL) --no-deps deepod==0.4.1
	touch $@
