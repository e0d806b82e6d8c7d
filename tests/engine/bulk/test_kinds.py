"""Whole tables answer as the naive evaluator does, and as one query at a time does."""

from random import Random
from unittest.mock import patch

import linked_policies
import naive_grounding
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from oracle import Oracle, chain
from strategies import programs

import delpasp
from delpasp import stats
from delpasp.engine import bulk
from delpasp.engine.bulk import kinds, relations
from delpasp.queries import as_literal

MOST_RULES = 13
"""The naive evaluator tries every set of ground rules."""


@pytest.fixture(autouse=True, scope="module")
def _every_batch_is_large():
    with patch.multiple(bulk, _FEWEST_CASES=0, _ROWS_PER_ANSWER=10**9), patch.object(relations, "_PAIRS", 3):
        yield


def on_demand(is_on):
    return patch.multiple(kinds, _ROWS_PER_CASE=0 if is_on else 4, _SPARE_ROWS=0 if is_on else 10**6)


def answers(text, *queries, **options):
    """The answer of each query, or None where the ordinary path must give it."""
    program = delpasp.parse(text, **options).program
    return [one and str(one.answer) for one in bulk.findings(program, None, list(map(as_literal, queries)))]


@pytest.mark.parametrize("maker", linked_policies.MAKERS)
@settings(max_examples=settings.default.max_examples // 3)
@given(data=st.data(), is_on_demand=st.booleans())
def test_against_the_naive_evaluator(maker, data, is_on_demand):
    policy = data.draw(programs(lambda rng: maker(rng, 2)))
    ground = policy.ground()
    assume(ground and len(ground.defeasible) <= MOST_RULES and len(chain(ground.facts, ground.strict)) < 24)
    oracle = Oracle(ground)
    assume(oracle.is_valid)
    heads = {rule.head.lstrip("~") for rule in policy.rules}
    queries = [f"{name}({x})" for name in "ab" for x in (1, 2) if f"{name}(X)" in heads]
    with on_demand(is_on_demand):
        assert answers(policy.text(), *queries) == list(map(oracle.answer, queries))


@pytest.mark.parametrize("maker", linked_policies.MAKERS)
@settings(max_examples=settings.default.max_examples // 3)
@given(data=st.data(), size=st.integers(3, 5), is_on_demand=st.booleans())
def test_listings_against_one_query_at_a_time(maker, data, size, is_on_demand):
    policy = maker(Random(data.draw(st.integers(0, 10**6))), size)
    try:
        agent = delpasp.parse(policy.text())
        pattern = as_literal(data.draw(st.sampled_from([rule.head for rule in policy.rules[:1] + policy.rules])))
        with delpasp.limits.time_limit(5):
            expected = [(one, agent.finding(one)) for one in agent.candidates(pattern)]
    except delpasp.DelpError:
        assume(False)
    with on_demand(is_on_demand):
        found = bulk.instances(agent.program, None, pattern)
    found = [(literal, finding or agent.finding(literal)) for literal, finding in found]
    assert [one for one in found if one[1].is_argued] == [one for one in expected if one[1].is_argued]


@settings(max_examples=settings.default.max_examples // 3)
@given(naive_grounding.policies, st.booleans())
def test_locals_aggregates_and_dates_against_the_naive_evaluator(policy, is_on_demand):
    ground = policy.ground()
    assume(len(ground.defeasible) <= 8)
    oracle = Oracle(ground)
    assume(oracle.is_valid)
    with on_demand(is_on_demand):
        found = answers(policy.text(), *naive_grounding.QUERIES)
    assert found[-1] is not None
    assert all(one in (None, oracle.answer(query)) for one, query in zip(found, naive_grounding.QUERIES, strict=True))


LINKS = "e(X) -< g(X), h(X). ~e(X) -< g(X). d(X) -< link(X, Y), e(Y). ~d(X) -< ~e(X)."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        pytest.param(
            LINKS + "g(1). h(1). g(2). h(2). g(3). h(3). link(1, 1). link(2, 3).",
            {"d(1)": "undecided", "d(2)": "yes"},
            id="a link to oneself",
        ),
        pytest.param(
            "d(X) -< a(X, V), b(X, W), V > 5. ~d(X) -< b(X, W), W > 5. a(1, 7). b(1, 7). a(2, 7). b(2, 8).",
            {"d(1)": "yes", "d(2)": "undecided"},
            id="two tests of one value",
        ),
        pytest.param(
            """d(X) -< in(X, G), g(G). ~d(X) -< in(X, G), g(G), h(G).
            g(1). g(2). h(1). in(a, 1). in(b, 1). in(b, 2). in(c, 2).""",
            {"d(a)": "no", "d(b)": "yes", "d(c)": "yes"},
            id="shared groups",
        ),
        pytest.param(
            """u: d(X) -< e(X), k(X). v: ~d(X) -< ~e(X). w: e(X) -< way(X, _). x: ~e(X) -< k(X).
            v > u. w > x. #criterion priority. k(1). k(2). way(1, a). way(2, a). way(2, b).""",
            {"d(1)": "undecided", "d(2)": "yes"},
            id="a twin that may enter a line where its like may not",
        ),
        pytest.param(
            """r(X) -< s(X). r(Y) -< r(X), link(X, Y), not out(Y). out(X) -< alarm(X). ~out(X) -< alarm(X), drill(X).
            s(1). link(1, 2). link(2, 3). link(3, 4). alarm(2). drill(2). alarm(3).""",
            {"r(2)": "yes", "r(3)": "undecided", "r(4)": "undecided"},
            id="a recursion past assumptions",
        ),
        pytest.param(
            """a: r(X) -< s(X). b: r(Y) -< r(X), link(X, Y). c: ~r(X) -< flag(X). c > a, b.
            s(1). link(1, 2). link(2, 3). link(3, 4). flag(3).""",
            {"r(2)": "yes", "r(3)": "no", "r(4)": "undecided"},
            id="a recursion that a priority stops",
        ),
        pytest.param(
            "d(X) -< e(X). f(X) -< k(X). ~f(X) <- d(X), h(X). e(1). e(2). k(1). k(2). h(1).",
            {"d(1)": "undecided", "d(2)": "yes"},
            id="a conflict through a strict rule",
        ),
        pytest.param(
            """base: ~d(C) -< fare(C, _). big: d(C) -< fare(C, _), large(C). free: ~d(C) -< fare(C, free).
            free > big. big > base. fare(1, free). large(1). fare(2, free).""",
            {"d(1)": "yes", "d(2)": "no"},
            id="an instance of two rules",
        ),
    ],
)
def test_cases_that_look_alike(text, expected):
    agent = delpasp.parse(text)
    assert answers(text, *expected) == [agent.query(query).answer for query in expected] == [*expected.values()]


def test_a_large_table_is_grounded_a_share_at_a_time():
    text = LINKS + "g(1). h(1). g(2). h(2). g(3). h(3). g(4). link(1, 1). link(2, 3). link(3, 1). link(5, 4)."
    queries = [f"d({n})" for n in range(1, 6)]
    with patch.object(kinds, "_LARGEST_SHARE", 2), on_demand(True):
        assert answers(text, *queries) == [delpasp.parse(text).query(query).answer for query in queries]


def kinds_solved(text, pattern, **facts):
    program, before = delpasp.parse(text, facts=facts).program, stats.counts["kinds"]
    assert all(finding for _, finding in bulk.instances(program, None, as_literal(pattern)))
    return stats.counts["kinds"] - before


def test_the_number_of_ways_makes_no_new_kind_where_a_priority_decides():
    rules = "a: ok(U) -< in(U, G), grant(G). b: ~ok(U) -< in(U, G), deny(G). b > a."
    rows = [(user, group) for user in range(1, 200) for group in range(8) if user >> group & 1]
    assert kinds_solved(rules, "ok(U)", **{"in": rows}, grant=[(n,) for n in range(6)], deny=[(6,), (7,)]) == 3


def test_copies_of_a_private_dispute_make_no_new_kind():
    rules = "hide(P) -< report(P, U), sound(U). sound(U) -< user(U). ~sound(U) -< user(U), warned(U)."
    reports, users = [(post, user) for post in range(1, 20) for user in range(post)], [(n,) for n in range(20)]
    assert kinds_solved(rules, "hide(P)", report=reports, user=users, warned=[(99,)]) == 2


def test_a_recursion_has_few_kinds_however_long_it_is():
    rules = "r(Y) -< link(0, Y). r(Y) -< r(X), link(X, Y), up(Y). up(X) -< link(_, X). ~up(X) -< link(_, X), off(X)."
    assert kinds_solved(rules, "r(X)", link=[(n, n + 1) for n in range(300)], off=[(250,)]) < 10


def test_a_predicate_that_is_too_wide_to_derive_in_full_is_derived_on_demand():
    text = "near(X, Y) <- n(X), n(Y), X - Y < 2. big(X) <- X > 2000. ok(X) -< ask(X, Y), near(X, Y), not big(Y)."
    facts = {"n": [(n,) for n in range(30_000)], "ask": [(1, 0), (9, 3), (2500, 2500)]}
    assert answers(text, "ok(1)", "ok(9)", "ok(2500)", facts=facts) == ["yes", "undecided", "undecided"]


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("ok(X) -< a(X, V), 6 / V > 2.", ["yes", None, "undecided"]),
        ("ok(X) -< a(X, V), 6 / V > 2, V > 0.", ["yes", "undecided", "undecided"]),
        ("r(X, R) <- a(X, V), R is 6 / V. ok(X) -< r(X, R), R > 2.", ["yes", None, "undecided"]),
        ("bad(X) <- a(X, V), 6 / V > 2. ok(X) -< a(X, _), not bad(X).", ["undecided", None, "yes"]),
        ("bad(X) -< a(X, V), 6 / V > 2. ok(X) -< a(X, _), not bad(X).", ["undecided", None, "yes"]),
        ("~e(X) -< a(X, V), 6 / V > 2. e(X) -< a(X, _). ok(X) -< e(X).", ["undecided", None, "yes"]),
        ("ok(X) -< a(X, _), #sum{R : a(X, V), R is 6 / V} > 2.", ["yes", None, "undecided"]),
        ("ok(X) -< a(X, _). #except ok(2) -< a(2, 0).", ["yes", None, "yes"]),
        ("ok(X) -< a(X, _). #except a(2, 0).", ["yes", None, "yes"]),
        ("any(Y) <- Y > 0. b(X) <- a(X, _), any(Y). c(X) <- a(X, _), any(Y). ok(X) -< b(X), c(X).", [None] * 3),
        ("ok(X) -< a(X, V), b(f(V)). b(f(1)).", [None] * 3),
        ("ok(X) -< a(X, _), anything(Y). anything(Y) -< true.", [None] * 3),
    ],
)
def test_only_the_cases_in_doubt_are_left_to_the_ordinary_path(rules, expected):
    assert answers("a(1, 1). a(2, 0). a(3, 4). " + rules, "ok(1)", "ok(2)", "ok(3)") == expected


def test_functions_and_retracted_rows():
    def half(number):
        return 6 // number

    text = "ok(X) -< a(X, V), half(V, H), H > 1, not odd(H)."
    agent = delpasp.parse(
        text, facts={"a": [(1, 1), (2, 0), (3, 2), (4, 3)]}, functions={"half": half, "odd": lambda n: n % 2}
    )
    agent.retract("a(4, 3).")
    found = bulk.findings(agent.program, None, [("ok", n) for n in range(1, 5)])
    assert [one and str(one.answer) for one in found] == ["yes", None, "undecided", "undecided"]


def test_a_recursion_that_never_stops_is_left_to_the_ordinary_limit():
    with patch("delpasp.engine.bulk.database._MOST_ROUNDS", 20):
        assert answers("n(0). n(Y) <- n(X), Y is X + 1. ok(X) -< k(X), n(Y), Y < X. k(1).", "ok(1)") == [None]
