"""The conformance cases, as pytest parameters."""

import json
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def cases(name, folder=ROOT / "tests" / "conformance"):
    path = folder / f"{name}.jsonl"
    found = map(json.loads, path.read_text("utf-8").splitlines()) if path.exists() else ()
    return [pytest.param(case, id=case["name"]) for case in found]
