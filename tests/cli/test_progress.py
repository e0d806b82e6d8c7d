"""The progress bar of a batch, on a terminal."""

import sys

import pexpect
import pytest
from launching import ENDLESS, PATIENCE


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_slow_batch_shows_a_bar_and_leaves_none_behind(tmp_path, jobs):
    (tmp_path / "p.delp").write_text(ENDLESS)
    arguments = ["-m", "delpasp", "query", "p.delp", *["endless"] * 3, "n(1)", "--query-timeout", "0.4", "--jobs", jobs]
    with pexpect.spawn(sys.executable, arguments, cwd=tmp_path, encoding="utf-8", timeout=PATIENCE) as terminal:
        shown = terminal.read()
    left = [line.rpartition("\r")[2].split(":")[0] for line in shown.split("\r\n")]
    assert ("1/4" in shown, " queries" in shown, left) == (True, True, [*["endless"] * 3, "n(1)", ""])
