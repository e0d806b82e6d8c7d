"""Grounding: recursion, built-ins, unbound variables, and touching only what a query needs."""

import cProfile
import random

import networkx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import delpasp
from benchmarks import families, hard
from delpasp import stats
from delpasp.grounding.grounder import Grounder


def answer(program, query, **options):
    return delpasp.parse(program, **options).query(query).answer


def listed(program, query, **options):
    return [result.query for result in delpasp.parse(program, **options).answers(query)]


RECURSIONS = ["r(X, Z) @ r(X, Y), e(Y, Z).", "r(X, Z) @ e(X, Y), r(Y, Z).", "r(X, Z) @ r(X, Y), r(Y, Z)."]


@given(st.randoms(use_true_random=False), st.sampled_from(RECURSIONS), st.sampled_from(["<-", "-<"]))
def test_recursion_is_reachability(rng, rule, arrow):
    """The links branch more one way or the other, so that each direction of evaluation is taken."""
    edges = {(n, rng.randrange(rng.choice((2, 2, 7))))[:: rng.choice((1, 1, 1, 1, 1, 1, 1, -1))] for n in range(7)}
    edges = {edge[::-1] for edge in edges} if rng.random() < 0.5 else edges
    closure = set(networkx.transitive_closure(networkx.DiGraph(edges)).edges)
    agent = delpasp.parse(
        f"r(X, Y) @ e(X, Y). {rule} back(X) @ e(X, Y), r(Y, X).".replace("@", arrow), facts={"e": edges}
    )
    for x, y in [(rng.randrange(7), rng.randrange(7)) for _ in range(8)]:
        assert (agent.query(f"back({x})").answer == "yes") == ((x, x) in closure)
        assert (agent.query(f"r({x}, {y})").answer == "yes") == ((x, y) in closure)
    assert {result.literal.arguments for result in agent.answers("r(X, Y)")} == closure


@pytest.mark.parametrize(
    ("program", "query", "expected"),
    [
        ("n(0). n(s(X)) <- n(X).", "n(s(s(0)))", "yes"),
        ("p(s(s(s(s(s(s(s(a)))))))). p(X) -< p(s(X)).", "p(a)", "yes"),
        ("p(b). p(X) -< p(s(X)).", "p(a)", "undecided"),
        ("c(0). c(N) -< N > 0, M is N - 1, c(M).", "c(3000)", "yes"),
        ("n(0). n(Y) <- n(X), X < 9, Y is X + 1.", "n(10)", "undecided"),
        ("v(a). v(7). number(7). big(X) -< v(X), X > 5, number(X).", "big(a)", "undecided"),
        ("v(4). p(Z) -< v(X), f(X, Z) = f(Y, g(Y)).", "p(g(4))", "yes"),
        ("a. p -< a, X = f(X).", "p", "undecided"),
        ("v(1). w(Y) -< v(X), Y is X + 1. any(_). p -< any(X), X > 1.", "p", "yes"),
        ("p(X) -< true. q -< p(X).", "q", "undecided"),
        ("p(X) -< true. q(Y) -< p(X).", "q(new)", "yes"),
        ("v(1). third(Y) -< v(X), Y is X / 3.", "third(1r3)", "yes"),
    ],
)
def test_answers(program, query, expected):
    assert answer(program, query) == expected


def test_the_terms_of_one_query_do_not_linger():
    agent = delpasp.parse("any(_). p(Y) -< any(X), X \\= a. q -< p(a).")
    assert [agent.query(query).answer for query in ("q", "p(b)", "q", "p(a)")] == [
        "undecided",
        "yes",
        "undecided",
        "undecided",
    ]


def test_an_unbound_variable_lists_every_term():
    assert listed("ok(_). n(f(1)). m(Y) -< n(f(X)), Y is X + 1.", "ok(X)") == ["ok(1)", "ok(2)", "ok(f(1))"]


@pytest.mark.parametrize(
    ("program", "cause"),
    [("v(a).\np -< v(X), X > 5.", "a and 5 have no order"), ("v(0).\np -< v(X), Y is 1 / X.", "1 / 0 divides by zero")],
)
def test_an_undefined_value_names_the_rule_and_the_value(program, cause):
    agent = delpasp.parse(f"{program}\nq.")
    with pytest.raises(delpasp.ProgramError, match=cause) as error:
        agent.query("p")
    assert (error.value.place.line, agent.query("q").answer) == (2, "yes")


def test_a_contradiction_for_every_term_is_refused():
    with pytest.raises(delpasp.ProgramError, match=r"p\(X\) and ~p\(X\)"):
        delpasp.parse("a. p(X) <- a. ~p(Y) <- a.")


def work(program, query, counted):
    agent, before = delpasp.parse(program), stats.counts[counted]
    return agent.query(query).answer, stats.counts[counted] - before


def test_only_the_cone_is_grounded():
    assert work(families.text(families.levels(2000)[0]), "a0", "ground rules")[1] < 10
    facts = "".join(f"c(m{n}). b(m{n}). " for n in range(2000))
    assert work(f"{facts} ~p(X, Y) <- a(X), b(Y). a(X) -< c(X). p(X, X) -< c(X).", "p(m1, m1)", "ground rules")[1] < 10


def test_a_join_on_a_common_value_waits_for_a_narrower_one():
    rules = "member(U, G) <- in(U, G). ok(R) -< request(R, U, A), grant(G, A), member(U, G). request(r, u, read)."
    grants = "".join(f"grant(g{n}, read). " for n in range(500))
    assert work(f"{rules} {grants} in(u, g7). ~ok(R) -< request(R, _, _).", "ok(r)", "ground rules")[1] < 10


def test_a_wide_join_does_not_wait_for_a_wider_one():
    rules = "held(W, I) <- stock(W, I). ok(O) -< order(O, W), item(O, I), held(W, I). order(o, w)."
    grounder = Grounder(
        delpasp.parse(
            rules, facts={"item": [("o", n) for n in range(20)], "stock": [("w", n) for n in range(1000)]}
        ).program
    )
    assert (len(grounder.instances(("ok", "o"))), grounder.size) == (20, 20)


def test_a_wide_join_does_not_wait_for_a_rule_that_counts_without_end():
    rules = "after(X, X) <- start(X). after(X, Z) <- Y is Z - 1, Z > 0, after(X, Y). start(0). kind(0, day)."
    days = "".join(f"date(day, {n}). " for n in range(100))
    assert answer(f"{rules} {days} p(X) -< kind(X, K), date(K, D), after(X, D), D > 98.", "p(0)") == "yes"


@pytest.mark.parametrize("maker", hard.HARD)
def test_exponentially_many_arguments_are_not_listed(maker):
    clauses, query, expected = maker(60)
    found, arguments = work(families.text(clauses), query, "arguments")
    assert (found, arguments < 300) == (expected, True)


def test_paths_on_both_sides_are_not_compared_pair_by_pair():
    rng = random.Random(1)
    links = "".join(f"sub({n}, {m}). " for n in range(30) for m in ((n + 1) % 30, *rng.sample(range(30), 2)))
    rules = "in(0) -< user. in(H) -< in(G), sub(G, H). ok -< in(5). ~ok -< in(7). user."
    found, arguments = work(links + rules, "ok", "arguments")
    assert (found, arguments < 300) == ("undecided", True)


def test_nothing_recurses_on_depth():
    chain = "a0. x. ~a1 -< x. " + "".join(f"a{n} -< a{n - 1}. " for n in range(1, 3001))
    line = "".join(f"s{n}. a{n} -< s{n}. ~a{n} -< s{n}, a{n + 1}. " for n in range(1500))
    agent = delpasp.parse(line)
    assert (answer(chain, "a3000"), agent.query("a0").answer) == ("undecided", "no")
    assert len(agent.tree("a0 {a0 -< s0}").graph) == 1500


def test_a_large_graph_gives_short_arguments_that_avoid_what_is_defeated():
    rng = random.Random(1)
    graph = networkx.DiGraph((n, rng.randrange(400)) for n in range(400) for _ in range(3))
    down = rng.sample(range(1, 400), 60)
    rules = "r(Y) -< e(0, Y), not out(Y). r(Y) -< r(X), e(X, Y), not out(Y). out(X) -< down(X)."
    expert = delpasp.parse(rules, facts={"e": list(graph.edges), "down": down})
    graph.remove_nodes_from(down)
    distances = networkx.shortest_path_length(graph, 0)
    assert {r.literal[1] for r in expert.answers("r(X)") if r.answer == "yes"} - {0} == set(distances) - {0}
    for node in list(distances)[-3:]:
        justification = delpasp.consult(delpasp.parse(""), expert, f"r({node})").steps[0].state.received[0][0]
        assert len(justification.rules) == distances[node]


@pytest.mark.parametrize("rule", ["p(f{0}(X)) -< q(X).", "p(X{0}) -< q(X{0}), r{0}.", "p(X) <- q(f{0}(X))."])
def test_building_indexes_goes_through_like_rules_once_and_not_once_for_each(rule):
    def calls(size):
        program = delpasp.parse("q(a). ~p(b). " + " ".join(map(rule.format, range(size)))).program
        with cProfile.Profile() as profile:
            Grounder(program).build_indexes()
        return sum(entry.callcount for entry in profile.getstats())

    assert calls(400) < 5 * calls(100)
