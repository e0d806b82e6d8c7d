"""Most of a small query's time is importing, so it must load only what its program uses."""

import subprocess
import sys

import pytest

CODE = """
import sys
from delpasp import cli
cli.delpasp(["query", "-", "flies(tina)"], standalone_mode=False)
print(*(name.removeprefix("delpasp.") for name in sys.modules))
"""
BIRDS = "chicken(tina). bird(X) <- chicken(X). flies(X) -< bird(X). ~flies(X) -< chicken(X).\n"
LIBRARIES = {"clingo", "networkx", "polars", "numpy", "jinja2", "tqdm", "json", "fractions", "dataclasses", "asyncio"}
LAYERS = {"tables", "asp", "checks", "explain", "render", "decisions", "session", "http", "changes", "engine.dispute"}
FOR_FEATURES = {
    "grounding.aggregation": "many(N) <- N = #count{X : chicken(X)}.",
    "language.scopes": "calm(X) -< bird(X), not scared(X).",
    "knowledge.guards": "#private chicken/1.",
    "knowledge.agreements": '#agreed flies(tina) by "vet".',
    "knowledge.clause_index": "#except flies(X) -< bird(X).",
    "language.renaming": "r1: sings(X) -< bird(X).",
}


def imported_for(program):
    done = subprocess.run([sys.executable, "-c", CODE], input=program, capture_output=True, text=True, check=True)
    answer, modules = done.stdout.splitlines()
    assert answer == "flies(tina): NO"
    return set(modules.split())


def test_a_plain_query_imports_no_library_layer_or_feature_that_it_does_not_use():
    assert imported_for(BIRDS) & {*LIBRARIES, *LAYERS, *FOR_FEATURES} == set()


@pytest.mark.parametrize(("module", "statement"), FOR_FEATURES.items())
def test_a_feature_brings_its_module(module, statement):
    assert module in imported_for(BIRDS + statement)
