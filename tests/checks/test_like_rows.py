"""The search for slips is spared only where it would find none."""

from hypothesis import example, given
from hypothesis import strategies as st

import delpasp
from delpasp.checks.like_rows import are_like_earlier_rows
from delpasp.checks.slips import slips
from delpasp.knowledge.facts import block_of
from delpasp.tables.reading import python_table

POLICY = """embargo(zed).
ok(P) -< a(P, V), V > 1, b(P, W), not embargo(W), not b(P, free).
big -< T = #sum{V, P : a(P, V)}, T > 5."""
keys = st.sampled_from(["p", "q", "r", "s", "7", 7])
rows = {
    "a": st.tuples(keys, st.sampled_from([1, 2, 3, None, "2", "$2"])),
    "b": st.tuples(keys, st.sampled_from(["x", "y", "free", "Free", "Zed", 4])),
}


def add(program, name, some):
    block = block_of(name, python_table(name, some))
    after = program.with_table(name, block)
    return after, are_like_earlier_rows(program, after, name, block)


@given(
    st.lists(
        st.one_of(st.tuples(st.just(k), st.lists(v, min_size=1, max_size=2)) for k, v in rows.items()), max_size=12
    )
)
@example([("a", [("p", 1), ("p", 2)]), ("a", [("p", "2")]), ("a", [("q", "2")])])
def test_rows_that_are_spared_have_no_slip(additions):
    program = delpasp.parse(POLICY).program
    for name, some in additions:
        after, is_spared = add(program, name, some)
        if list(slips(after)):
            assert not is_spared
        else:
            program = after


def test_more_of_the_same_is_spared():
    program, _ = add(delpasp.parse(POLICY).program, "a", [("p", 1)])
    assert [add(program, "a", [row])[1] for row in [("q", 2.5), ("q", "2"), ("p", 1)]] == [True, False, False]
