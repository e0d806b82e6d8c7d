"""The conformance cases for policies over tables, through the command line."""

from pathlib import Path

import pytest
from cases import cases
from click.testing import CliRunner

from delpasp.cli import delpasp as command


@pytest.mark.parametrize("case", cases("policies"))
def test_a_case(case, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in case["files"].items():
        Path(name).write_bytes(text.encode())
    queries = case.get("queries") or case["answers"]
    result = CliRunner().invoke(command, ["query", "p.delp", *queries, *case["options"]], catch_exceptions=False)
    if "refused" in case and (result.exit_code or "answers" not in case):
        assert (result.exit_code, result.stdout) == (1, "") and case["refused"] in result.stderr
    else:
        assert result.stdout.splitlines() == [f"{query}: {one.upper()}" for query, one in case["answers"].items()]
