PYTHON ?= python3
DEVICE ?= cuda
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: demo test test-gpu lint install lock

demo: $(INSTALLED)
	$(BIN)/zhupi correct examples/essays --engine ray

test: $(INSTALLED)
	$(BIN)/pytest --numprocesses 2 --dist loadgroup

# Every path that can use a GPU, on tiny models. It fails without a GPU, unless DEVICE=cpu.
test-gpu: $(INSTALLED)
	ZHUPI_TEST_DEVICE=$(DEVICE) HF_HUB_OFFLINE=1 $(BIN)/pytest tests/gpu

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(INSTALLED)

# torch goes first and alone, so that a CPU build at hand is used instead of gigabytes of CUDA.
$(INSTALLED): pyproject.toml requirements.lock zhupi/gec/scoring/grid.py zhupi/gec/scoring/grid.pxd
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check torch==2.13.0
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint requirements.lock --editable '.[dev]'
	touch $@

# Pins what .venv holds. torch's own CUDA packages are left to torch.
lock:
	$(BIN)/python -m pip list --format freeze --exclude-editable --exclude pip --exclude setuptools \
		| sed 's/+.*//' | grep -v -E '^(nvidia-(cu|nccl|nv)|cuda-|triton)' > requirements.lock
