PYTHON ?= python3
DEVICE ?= cuda
BIN := .venv/bin
PIP_INSTALL := $(BIN)/python -m pip install --disable-pip-version-check
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadgroup
# Where to get torch from, such as PyTorch's index of CPU builds. By default, pip's usual index.
TORCH_INDEX ?=
SOURCES := pyproject.toml requirements.lock zhupi/gec/scoring/grid.py zhupi/gec/scoring/grid.pxd
HAS_TORCH := .venv/.torch
HAS_ZHUPI := .venv/.zhupi
INSTALLED := .venv/.installed

.PHONY: demo test test-all test-gpu lint install lock

# Only the marked essays go to standard output.
demo: $(HAS_ZHUPI)
	@echo "==> Fetching the corrector's encoder, unless it is here already" >&2
	@$(BIN)/zhupi download correct >&2
	@echo "==> zhupi correct examples/essays --marked --engine ray" >&2
	@$(BIN)/zhupi correct examples/essays --marked --engine ray

test: $(INSTALLED)
	$(PYTEST) -m "not slow and not gpu_only"

# Also clusters, the browser, LibreOffice and the real starters.
test-all: test
	$(PYTEST) -m "slow and not gpu_only"

# Every path that can use a GPU, on tiny models. It fails without a GPU, unless DEVICE=cpu.
test-gpu: $(INSTALLED)
	ZHUPI_TEST_DEVICE=$(DEVICE) HF_HUB_OFFLINE=1 $(BIN)/pytest tests/gpu

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(INSTALLED)

# torch goes first and alone, so that a CPU build can be used instead of gigabytes of CUDA.
$(HAS_TORCH): requirements.lock
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("zhupi needs Python 3.11 or later; name one, as in: make demo PYTHON=python3.12")'
	@echo "==> Installing PyTorch into .venv" >&2
	@$(PYTHON) -m venv .venv
	@$(PIP_INSTALL) $(if $(TORCH_INDEX),--index-url $(TORCH_INDEX)) torch==2.13.0 >&2
	@touch $@

$(HAS_ZHUPI): $(HAS_TORCH) $(SOURCES)
	@echo "==> Installing zhupi and its libraries, which takes a few minutes the first time" >&2
	@$(PIP_INSTALL) --constraint requirements.lock --editable . >&2
	@touch $@

$(INSTALLED): $(HAS_TORCH) $(SOURCES)
	@echo "==> Installing zhupi with the tools for tests and lint" >&2
	@$(PIP_INSTALL) --quiet --constraint requirements.lock --editable '.[dev]' >&2
	@touch $(HAS_ZHUPI) $@

# Pins what .venv holds. torch's own CUDA packages are left to torch.
lock:
	$(BIN)/python -m pip list --format freeze --exclude-editable --exclude pip --exclude setuptools \
		| sed 's/+.*//' | grep -v -E '^(nvidia-(cu|nccl|nv)|cuda-|triton)' > requirements.lock
