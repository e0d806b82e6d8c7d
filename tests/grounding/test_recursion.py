"""The shortcuts for recursion change no answer: trails, transitive rules, and the check for cycles."""

from itertools import product
from unittest.mock import patch

import networkx
import pytest
from arenas import learning
from hypothesis import assume, given
from hypothesis import strategies as st
from oracle import Ground, Oracle, Rule, argument_of, chain, rule_of

import delpasp
from delpasp import stats
from delpasp.engine.dispute import Dispute
from delpasp.grounding import derivable, trails
from delpasp.language.clauses import Argument
from delpasp.language.parser import parse_literal

NODES = range(5)
nodes = st.sampled_from(NODES)


def links(most):
    return st.sets(st.tuples(nodes, nodes), max_size=most)


def facts(name, rows):
    return [f"{name}({', '.join(map(str, row))})" for row in sorted(rows)]


def instances(text):
    """The instances of `head -< body`, over the nodes."""
    for values in product(map(str, NODES), repeat=3):
        head, body = text.translate(str.maketrans(dict(zip("XYZ", values, strict=True)))).split(" -< ")
        conditions = body.split(" & ")
        assumed = frozenset(one[4:] for one in conditions if one.startswith("not "))
        yield Rule(head, frozenset(one for one in conditions if not one.startswith("not ")), assumed)


def program(known, strict, defeasible, excepted=()):
    """The text, and the oracle for its instances."""
    rules = [*(rule.replace("-<", "<-") for rule in strict), *defeasible, *(f"#except {one}" for one in excepted)]
    removed = {one for rule in excepted for one in instances(rule)}
    ground = [{one for rule in part for one in instances(rule)} - removed for part in (strict, defeasible)]
    reached = chain(known, ground[0] | ground[1])
    live = [tuple(sorted((one for one in part if one.body <= reached), key=Rule.text)) for part in ground]
    return "".join(f"{one}.\n" for one in [*known, *rules]).replace(" &", ","), Ground(tuple(known), *live)


STARTS = ["r(Y) -< e(0, Y)", "r(X) -< a(X) & not out(X)", "r(0) -< a(X)"]
STEPS = ["r(Y) -< r(X) & e(X, Y) & not out(Y)", "r(Y) -< r(X) & e(X, Y) & a(X)", "r(X) -< r(Y) & e(X, Y)"]
STEPS += ["r(Y) -< r(X) & road(X, Y)"]
ROADS = ["road(X, Y) -< e(X, Y) & a(X)", "road(X, Y) -< e(Y, X)"]
OTHERS = ["out(X) -< a(X)", "~out(X) -< a(X) & e(X, X)", "~r(X) -< a(X)", "r(X) -< out(X) & e(X, 1)"]
STRICT = ["out(X) -< e(X, X)", "~r(4) -< a(4)", "r(1) -< a(1)"]


def subset(items, least=0, most=None):
    return st.lists(st.sampled_from(items), min_size=least, max_size=most, unique=True)


@given(links(5), st.sets(st.tuples(nodes), max_size=2), subset(STARTS, 1, 1), subset(STEPS, 1, 2), st.data())
def test_following_a_trail(edges, marked, starts, steps, data):
    strict, defeasible = [*ROADS, *data.draw(subset(STRICT, 0, 1))], [*starts, *steps, *data.draw(subset(OTHERS))]
    with patch.multiple(trails, MIN_LINKS=0, _MIN_FAN=0), patch.object(derivable, "LONG_WALK", 1):
        agent = delpasp.parse(program([*facts("e", edges), *facts("a", marked)], strict, defeasible)[0])
        for edge in data.draw(st.lists(st.tuples(nodes, nodes), min_size=1, max_size=2)):
            (agent.retract if edge in edges else agent.add)(f"e{edge}.")
            edges = edges ^ {edge}
            oracle = Oracle(program([*facts("e", edges), *facts("a", marked)], strict, defeasible)[1])
            for node in NODES:
                assert agent.query(f"r({node})").answer == oracle.answer(f"r({node})")
                dispute = Dispute(agent.program)
                assert len(list(dispute.arguments_for(("r", node)))) == len(oracle.arguments_for(f"r({node})"))


def test_one_case_of_a_large_graph_is_ground_locally():
    graph = networkx.gnm_random_graph(5000, 15000, seed=1, directed=True)
    rules = "r(Y) -< e(0, Y), not out(Y). r(Y) -< r(X), e(X, Y), not out(Y). out(X) -< down(X)."
    agent = delpasp.parse(rules, facts={"e": list(graph.edges), "down": range(5, 5000, 20)})
    graph.remove_nodes_from(range(5, 5000, 20))
    node, distance = list(networkx.shortest_path_length(graph, 0).items())[2000]
    before = stats.counts["ground rules"]
    root = next(Dispute(agent.program).smallest_undefeated_roots(("r", node)))
    assert (len(root.argument.rules), stats.counts["ground rules"] - before < 3000) == (distance, True)


PATHS = [
    "t(X, Z) -< t(X, Y) & t(Y, Z)",
    "t(X, Z) -< t(Y, Z) & t(X, Y)",
    "t(X, Z) -< e(X, Y) & t(Y, Z)",
    "t(X, Z) -< t(X, Y) & e(Z, Y)",
    "t(X, Z) -< t(X, Y) & t(Z, Y)",
    "t(X, Y) -< t(Y, X) & e(X, 0)",
    "t(X, Y) -< t(Y, X)",
    "t(X, Y) -< e(X, 1) & e(Y, 2)",
]
EXCEPTIONS = ["t(0, 2) -< t(0, 1) & t(1, 2)", "t(X, Z) -< t(X, 2) & t(2, Z)", "t(0, 1) -< e(0, 1)"]


@given(links(6), links(1), subset(PATHS, 0, 2), subset(EXCEPTIONS, 0, 1), st.permutations(list(product(NODES, NODES))))
def test_a_transitive_rule_derives_what_its_instances_do(edges, stated, others, excepted, queries):
    rules = list(dict.fromkeys(["t(X, Y) -< e(X, Y)", PATHS[0], *others]))
    text, ground = program([*facts("e", edges), *facts("t", stated)], [], rules, excepted)
    agent, derived = delpasp.parse(text), chain(ground.facts, ground.defeasible)
    assert {f"t{pair}" for pair in queries if agent.query(f"t{pair}").answer == "yes"} == {
        literal for literal in derived if literal[0] == "t"
    }
    assert {result.query for result in agent.answers("t(X, 2)")} == derived & {f"t({x}, 2)" for x in NODES}


USES = ["ok -< t(0, X) & e(X, 1)", "ok -< t(0, 2) & not no", "no -< e(0, 1)", "~ok -< e(X, X)", "no -< ok"]


@given(links(3), links(1), subset(PATHS[1:4], 0, 1), subset(EXCEPTIONS, 0, 1), subset(USES, 1, 3))
def test_a_first_argument_along_single_legs_is_one_of_the_arguments(edges, stated, others, excepted, uses):
    known = [*facts("e", {(0, 1), (1, 2), *((x, y) for x, y in edges if x < y < 4)}), *facts("t", stated)]
    text, ground = program(known, [], ["t(X, Y) -< e(X, Y)", PATHS[0], *others, *uses], excepted)
    assume(len(ground.defeasible) < 14)
    oracle = Oracle(ground)
    with learning(small_support=1):
        dispute = Dispute(delpasp.parse(text).program)
        for claim in ("ok", "t(0, 2)", "t(0, 3)"):
            found = [argument_of(argument) for argument in dispute.arguments_for(parse_literal(claim))]
            assert (set(found), len(found)) == (set(oracle.arguments_for(claim)), len(oracle.arguments_for(claim)))


def test_a_long_path_is_explained_without_all_its_splits():
    rules = "t(X, Y) -< e(X, Y). t(X, Z) -< t(X, Y), t(Y, Z). far -< t(0, 60)."
    agent, before = delpasp.parse(rules, facts={"e": [(n, n + 1) for n in range(60)]}), stats.counts["ground rules"]
    assert "e(0, 1)" in agent.query("far").explain().reason
    assert stats.counts["ground rules"] - before < 60**3 / 20


@given(links(5), subset(PATHS[1:], 0, 2))
def test_each_strict_path_has_a_proof(edges, others):
    text, ground = program(facts("e", edges), ["t(X, Y) -< e(X, Y)", PATHS[0], *others], [])
    dispute, derived = Dispute(delpasp.parse(text).program), chain(ground.facts, ground.strict)
    for pair in product(NODES, NODES):
        steps = list(map(rule_of, dispute.derivation(Argument(("t", *pair))) or ()))
        assert (f"t{pair}" in chain((), steps)) == (f"t{pair}" in derived)
        assert all(step in ground.strict or step.head in ground.facts for step in steps)


BANS = ["~t(Y, X) -< e(X, Y)", "~t(X, X) -< e(X, Y)", "~t(Y, X) -< t(X, Y)", "~t(X, Y) -< e(X, Y) & e(Y, 1)"]


@given(links(4), links(1), subset(PATHS, 1, 2), subset(BANS, 1, 1))
def test_an_order_is_refused_exactly_if_it_is_contradictory(edges, stated, paths, bans):
    text, ground = program([*facts("e", edges), *facts("t", stated)], ["t(X, Y) -< e(X, Y)", *paths, *bans], [])
    if Oracle(ground).is_valid:
        assert delpasp.parse(f"{text}z.").query("z").answer == "yes"
    else:
        with pytest.raises(delpasp.ProgramError, match="contradict"):
            delpasp.parse(text)


@pytest.mark.parametrize("ban", ["~t(Y, X) <- e(X, Y).", "~t(Y, X) <- t(X, Y).", "~ok <- t(X, X). ok."])
def test_a_long_order_loads_without_its_closure(ban):
    rules = f"t(X, Y) <- e(X, Y). t(X, Z) <- e(X, Y), t(Y, Z). {ban}"
    assert delpasp.parse(rules, facts={"e": [(n, n + 1) for n in range(5000)]}).query("t(7, 4000)").answer == "yes"
