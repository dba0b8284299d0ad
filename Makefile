# The first Python on the PATH that is 3.11 or newer. Choose another with `make run PYTHON=/path/to/python`.
PYTHON ?= $(shell for name in python3 python3.13 python3.12 python3.11 python3.14 python; do \
	$$name -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$name && break; done)
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: run test install kernels lint pins

run: install
	$(BIN)/canon $(ARGS)

# Each test process has a core to itself, so NumPy and PyTorch get one thread. The slow browser tests start first.
test: kernels
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder $(ARGS)

install: $(INSTALLED)

# pip compiles bytecode on one core; compileall uses them all, and covers Canon's own modules too.
$(INSTALLED): requirements.txt pyproject.toml
	@test -x $(BIN)/pip || test -n "$(PYTHON)" || { echo "Canon needs Python 3.11 or newer." >&2; exit 1; }
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --disable-pip-version-check --no-compile -r requirements.txt
	-$(BIN)/python -W ignore -m compileall -qq -j 0 -x '/tests/' .venv/lib canon
	touch $@

# Compile the kernels once, side by side, or every test process would do it again.
kernels: install
	printf '%s\n' document paper finder sheet | xargs -P 2 -n 1 $(BIN)/python scripts/compile_kernels.py

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# After a change of dependencies in pyproject.toml. Needs uv; `make pins ARGS=--upgrade` moves every pin.
pins:
	echo '-e .[dev]' | uv pip compile - --quiet --universal --python-version 3.11 --fork-strategy fewest \
		--no-annotate --custom-compile-command 'make pins' --output-file requirements.txt $(ARGS)
