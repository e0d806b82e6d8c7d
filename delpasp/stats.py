"""Counts of the work that this process has done, as `--stats` reports them."""

from collections import Counter

COUNTED = ("cached answers", "ground rules", "arguments", "comparisons", "regions ruled out", "solver calls")

counts: Counter[str] = Counter()
seconds: dict[str, float] = {"clingo": 0.0}
"""Time spent in each part that is timed."""
