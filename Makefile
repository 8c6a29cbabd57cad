PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

# Without cached bytecode, every process compiles PyTorch and transformers anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test bench lint install lock servers cluster

run: $(INSTALLED)
	$(BIN)/newsweave up --sample --data-dir sample-data $(ARGS)

# An environment for Faust that exists is kept up to date.
test: $(INSTALLED) $(wildcard .servers/faust)
	$(BIN)/pytest $(ARGS)

bench: $(INSTALLED) .servers/faust .servers/kafka
	$(BIN)/python -m benchmarks.speed $(ARGS)

cluster: $(INSTALLED) .servers/kafka
	$(BIN)/python -m scripts.stack $(ARGS)

servers:
	bash scripts/provision.sh

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(INSTALLED)

lock: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --generate-hashes --no-annotate \
		--custom-compile-command "make lock" --group dev pyproject.toml -o requirements.lock

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Newsweave needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv==0.14.0

$(INSTALLED): requirements.lock pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --python $(BIN)/python --require-hashes -r requirements.lock
	$(BIN)/uv pip install --python $(BIN)/python --no-deps -e .
	touch $@

.servers/kafka: scripts/kafka-pom.xml
	rm -rf $@ $@.part
	mvn --quiet --batch-mode -f $< dependency:copy-dependencies -DoutputDirectory="$(CURDIR)/$@.part"
	mv $@.part $@

# The extra as a user gets it: the locked versions, but for those that Faust holds back.
.servers/faust: $(INSTALLED)
	rm -rf $@
	$(BIN)/uv venv --quiet --python $(BIN)/python $@
	grep -E '^[a-z]' requirements.lock | sed 's/ \\$$//' \
		| grep -vE '^(aiokafka|click|huggingface-hub|transformers)==' >$@/constraints.txt
	$(BIN)/uv pip install --quiet --python $@ -c $@/constraints.txt -e '.[faust]' pytest hypothesis trustme rocksdict \
		|| { rm -rf $@; exit 1; }
