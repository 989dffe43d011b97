PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

generate = $(BIN)/python -m grpc_tools.protoc -Iprotos \
	--python_out=$(1) --pyi_out=$(1) --grpc_python_out=$(1) protos/handloop_protos/v1/*.proto

.PHONY: help demo cluster secrets test lint format protos install dev

help:
	@echo 'make demo [VIDEO=file]  open the kiosk page; with no screen, write a video into out/'
	@echo 'make cluster            run the four services and Redis on loopback, until Ctrl-C'
	@echo 'make secrets            write tokens and passwords into deploy/secrets'
	@echo 'make test               run the tests'
	@echo 'make lint               check style, types, imports and the generated code'
	@echo 'make format             fix what ruff can'
	@echo 'make protos             regenerate clients/handloop_protos/v1'
	@echo 'make install, make dev  only set up $(VENV), without or with the checkers'

# The shell expands VIDEO, not make, so that a name may hold spaces and quotes.
demo: install
	$(BIN)/handloop demo $${VIDEO:+-- "$$VIDEO"}

cluster: dev
	exec $(BIN)/python deploy/cluster.py $(CLUSTER_ARGS)

secrets:
	$(PYTHON) deploy/make_secrets.py deploy/secrets

test: dev
	$(BIN)/pytest $(PYTEST_ARGS)

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	rm -rf build/generated && mkdir -p build/generated
	$(call generate,build/generated)
	@diff -r -x __init__.py -x __pycache__ \
		build/generated/handloop_protos/v1 clients/handloop_protos/v1 \
		|| { echo 'The generated code is out of date: run `make protos`.'; exit 1; }

format: dev
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

protos: dev
	rm -f clients/handloop_protos/v1/*_pb2*
	$(call generate,clients)

install: $(VENV)/.installed
dev: $(VENV)/.installed-dev

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15))' \
		|| { echo 'handloop needs Python 3.15 or later: try `make PYTHON=python3.15 ...`.'; exit 1; }
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml clients/pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check -e .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml clients/pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check -e '.[dev]'
	@touch $@ $(VENV)/.installed
