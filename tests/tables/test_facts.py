"""A table's block finds what a plain set of its facts would."""

import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from delpasp.knowledge.facts import block_of
from delpasp.tables.reading import python_table

cell = st.sampled_from([None, 1, 2, 0.5])
rows = st.lists(st.tuples(st.sampled_from([None, "a", "a", "b"]), cell, cell), min_size=1, max_size=60)


@given(
    rows,
    st.booleans(),
    st.sampled_from([2, 3]),
    st.lists(st.tuples(st.sampled_from([None, "a", "b", "c"]), cell, cell), max_size=6),
)
def test_lookups(rows, in_polars, width, goals):
    rows, goals = [row[:width] for row in rows], [goal[:width] for goal in goals]
    schema = [("x", pl.String), ("y", pl.Float64), ("z", pl.Float64)][:width]
    block = block_of("t", python_table("t", pl.DataFrame(rows, schema, orient="row") if in_polars else rows))
    numbers = {("t", *row): rows.index(row) + 1 for row in rows if None not in row}
    for goal in (("t", *goal) for goal in goals):
        if None in goal:
            fitting = [fact for fact in numbers if all(a in (None, b) for a, b in zip(goal, fact, strict=True))]
            assert list(block.select(goal)) == fitting
        assert (block.rows.get(goal), goal in block.rows) == (numbers.get(goal), goal in numbers)
    assert dict(block.rows) == numbers
    assert ("t", "a") not in block.rows and not block.select(("t", None))
