"""Local variables, aggregates, and built-ins that fail."""

import pytest

import delpasp
from delpasp.limits import MAX_AGGREGATE_DEPTH
from delpasp.queries import as_literal

FAMILY = (
    "parent(ann). parent(bo). child(ann, cy). child(ann, di). size(P, N) <- parent(P), N = #count{C : child(P, C)}."
)


@pytest.mark.parametrize(
    ("program", "query", "expected"),
    [
        ("guest(jon). owes(jon, bar). leaves(X) -< guest(X), not owes(X, _).", "leaves(jon)", "undecided"),
        ("guest(jon). owes(al, bar). leaves(X) -< guest(X), not owes(X, _).", "leaves(jon)", "yes"),
        ("a. q(1) -< a. p -< not q(_).", "p", "undecided"),
        ("a. b. q(1) -< a. ~q(1) -< a, b. p -< not q(_).", "p", "yes"),
        ("q(f(1, 2)). p -< not q(f(X, X)).", "p", "yes"),
        ("a. q(1) -< p. p -< a, not q(_). r -< q(1).", "r", "undecided"),
        (FAMILY, "size(ann, 2)", "yes"),
        (FAMILY, "size(bo, 0)", "yes"),
        ("c(a, 0.1). c(b, 0.1). c(c, 0.1). p -< 0.3 = #sum{A, E : c(E, A)}.", "p", "yes"),
        ("c(a, 5). c(b, 5). p -< 5 = #sum{A : c(_, A)}.", "p", "yes"),
        ("p -< M = #min{A : c(A)}.", "p", "undecided"),
        ("d(2024-02-01). d(2023-12-31). last(D) -< D = #max{A : d(A)}.", "last(2024-02-01)", "yes"),
        ("c(a). p -< 2 = #count{A : c(A)}. 2 = #count{A : c(A)}.", "p", "yes"),
        ("c(a). p -< 1 = #count{A : c(A)}. 2 = #count{A : c(A)}.", "p", "undecided"),
        ("c(a). p -< 1 = #count{A : c(A)}. #except 1 = #count{A : c(A)}.", "p", "undecided"),
        ("c(a) -< true. p -< 2 = #count{A : c(A)}. 2 = #count{A : c(A)}.", "p", "yes"),
        ("v(a). v(2). text(a). p -< 1 = #count{A : v(A), A > 1, not text(A)}.", "p", "yes"),
        ("v(a). p -< missing, 1 = #sum{A : v(A)}.", "p", "undecided"),
        ("l([1, 2]). p(X) -< l(L), X in L.", "p(2)", "yes"),
    ],
)
def test_answers(program, query, expected):
    assert delpasp.parse(program).query(query).answer == expected


def test_each_local_variable_keeps_its_own_name():
    rule = "p -< 0 = #count{A : a(A)}, 0 = #count{B : b(B)}, not q(C), not r(D)"
    agent = delpasp.parse(f"s -< not r(C). t -< s, p. {rule}.")
    assert rule in map(str, next(agent.arguments("t")).rules)


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ("c(a) -< true.\np -< N = #count{A : c(A)}.", r"rests on the defeasible rule `c\(a\) -< true`"),
        ("c(X) <- d(X). d(a) -< true.\np -< N = #count{A : e(A), not c(A)}.", "rests on the defeasible rule"),
        ("c(X) <- p(X).\np(N) <- N = #count{A : c(A)}.", "rests on p/1, which this rule derives"),
        ("c(_).\np -< N = #count{A : c(A)}.", "would let A take every term"),
    ],
)
def test_an_aggregate_without_a_meaning_is_refused(rules, cause):
    first, second = rules.split("\n")
    with pytest.raises(delpasp.ProgramError, match=cause) as error:
        delpasp.parse(rules)
    assert error.value.place.line == 2
    agent = delpasp.parse(second)
    with pytest.raises(delpasp.ProgramError, match=cause):
        agent.add(first)
    assert agent.to_text() == second


@pytest.mark.parametrize("second", ["T > 2024-01-15", "U is T + a, U > 0", "N = #sum{A : text(A)}, N > T"])
def test_two_failures_are_an_error_too(second):
    rule = f"text(a). t(c, 1, 2). big(C) -< t(C, D, T), D < 2024-06-30, {second}"
    with pytest.raises(delpasp.ProgramError, match="have no order"):
        delpasp.parse(f"{rule}.").query("big(c)")
    assert delpasp.parse(f"{rule}, T > 5.").query("big(c)").answer == "undecided"


def test_a_sum_of_text_names_the_rule():
    with pytest.raises(delpasp.ProgramError, match="a is not a number") as error:
        delpasp.parse("v(a).\np -< 1 = #sum{A : v(A)}.").query("p")
    assert error.value.place.line == 2


@pytest.mark.parametrize("depth", [MAX_AGGREGATE_DEPTH, MAX_AGGREGATE_DEPTH + 1])
def test_a_chain_of_aggregates_has_a_limit(depth):
    agent = delpasp.parse("c0(1). " + "".join(f"c{n + 1}(N) <- N = #sum{{A : c{n}(A)}}. " for n in range(depth)))
    if depth > MAX_AGGREGATE_DEPTH:
        with pytest.raises(delpasp.LimitError, match="aggregates rest on each other"):
            agent.query(f"c{depth}(1)")
    else:
        assert agent.query(f"c{depth}(1)").answer == "yes"


@pytest.mark.parametrize("condition", ["T > 40", "hot(T)", "41 = #sum{A : temp(A)}"])
def test_whatever_is_accepted_loads_again(condition):
    functions = {"hot": lambda value: value > 40}
    agent = delpasp.parse(f"alarm <- temp(T), {condition}. ~alarm <- off(S), sensor(S). ok.", functions=functions)
    agent.add("temp(unknown).")
    for one in (agent, delpasp.parse(agent.to_text(), functions=functions)):
        assert one.query("ok").answer == "yes"
        with pytest.raises(delpasp.ProgramError, match="unknown"):
            one.query("alarm")


@pytest.mark.parametrize(
    ("rules", "pattern", "failing"),
    [
        ("p(X) -< n(X), _ is 1 / X.", "p(X)", "p(0)"),
        ("p(X) -< n(X), inverse(X, _).", "p(X)", "p(0)"),
        ("q(X, Y) -< n(X), Y is 1 / X. p(X) -< q(X, Y), Y > 0.", "p(X)", "p(0)"),
        ("q(X, Y) -< n(X), Y is 2 / X. p(X) -< q(X, Y), n(Y), inverse(Y, _).", "p(X)", "p(0)"),
        ("p(X) -< n(X), N = #count{Y : n(Y), Y / X >= 0}, N > 0.", "p(X)", "p(0)"),
        ("p(X, Y) -< n(X), Y is 1 / X.", "p(X, Y)", "p(0, Y)"),
    ],
)
def test_one_case_does_not_end_a_listing(rules, pattern, failing):
    agent = delpasp.parse(f"n(1). n(0). n(2). {rules}", functions={"inverse": lambda x: 1 / x})
    first, *others = agent.candidates(as_literal(pattern))
    assert [str(agent.finding(literal).answer) for literal in others] == ["yes", "yes"]
    assert first == as_literal(failing)
    with pytest.raises(delpasp.ProgramError, match="zero"):
        agent.finding(first)
