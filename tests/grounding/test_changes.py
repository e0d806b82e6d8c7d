"""A program that is built up one clause at a time is the program that its text gives."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import delpasp

CLAUSES = [
    *("a(1)", "a(2)", "b(1)", "~c(2)", "v(text)", "v(5)", "any(_)"),
    *("b(X) <- a(X)", "c(X) <- b(X)", "~c(X) <- a(X), v(Y), Y > X", "~b(X) <- any(X), X > 1", "c(1) <- d(1)"),
    *("d(X) -< a(X)", "~c(X) -< a(X)", "d(2) -< not c(_)", "~d(X) -< any(X), not b(X)", "d(3) -< not b(3)"),
    *("~a(N) <- N = #count{X : b(X)}", "~b(1) <- 0 = #count{X : a(X)}", "b(X) -< d(X)"),
]


def answer(agent, query):
    try:
        return agent.query(query).answer
    except delpasp.ProgramError:
        return "error"


@given(st.lists(st.sampled_from(CLAUSES), min_size=3, max_size=12))
def test_a_change_is_accepted_exactly_if_the_result_loads(clauses):
    agent, held = delpasp.parse(""), []
    for clause in clauses:
        change = agent.retract if clause in held else agent.add
        changed = [one for one in held if one != clause] if clause in held else [*held, clause]
        try:
            fresh = delpasp.parse("".join(f"{one}.\n" for one in changed))
        except delpasp.ProgramError:
            with pytest.raises(delpasp.ProgramError):
                change(f"{clause}.")
            continue
        change(f"{clause}.")
        held = changed
        for query in (f"{name}({n})" for name in "bcd" for n in (1, 2, 3)):
            assert answer(agent, query) == answer(fresh, query)
