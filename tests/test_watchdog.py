"""A query that is given up inside clingo."""

import subprocess
import sys

SCRIPT = """
import delpasp

pigeons, holes = range(13), range(12)
rules = [f"placed({p}) -< at({p}, {h}). at({p}, {h}) -< true." for p in pigeons for h in holes]
rules += [f"~at({p}, {h}) <- at({q}, {h})." for p in pigeons for q in pigeons if p < q for h in holes]
rules.append("all -< " + ", ".join(f"placed({p})" for p in pigeons) + ".")
try:
    delpasp.parse(" ".join(rules)).query("all", timeout=0.8)
except delpasp.LimitError:
    print("stopped")
"""


def test_python_exits_normally_afterwards():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, timeout=120, check=False)
    assert (done.returncode, done.stdout, done.stderr) == (0, "stopped\n", "")
