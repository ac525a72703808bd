PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
SAMPLE := examples/sample

.PHONY: demo test lint setup

demo: .venv/core
	$(BIN)/newscnn label $(SAMPLE)/en-sheet.csv --out demo.csv
	$(BIN)/newscnn train $(SAMPLE)/en-train.tsv --out demo.newscnn
	$(BIN)/newscnn eval demo.newscnn $(SAMPLE)/en-test.tsv
	$(BIN)/newscnn predict demo.newscnn $(SAMPLE)/en-new.txt

test: .venv/dev
	$(BIN)/pytest -q

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

setup: .venv/dev
	$(BIN)/pip install -e ".[bench]"

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/core: setup.cfg | $(BIN)/python
	$(BIN)/pip install -q --disable-pip-version-check -e .
	touch $@

.venv/gensim: tests/install_gensim.sh | $(BIN)/python
	$< $(BIN)/pip
	touch $@

.venv/dev: setup.cfg .venv/gensim
	$(BIN)/pip install -q --disable-pip-version-check -e ".[all,dev]"
	touch $@ .venv/core
