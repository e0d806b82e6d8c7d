"""The structures that make changes cheap, each against the plain way of doing the same."""

import networkx
from hypothesis import given, settings
from hypothesis import strategies as st

from delpasp.knowledge.clause_index import ClauseIndex
from delpasp.knowledge.overlay import differing_keys, updated
from delpasp.knowledge.predicate import Predicate
from delpasp.knowledge.ranking import Ranking
from delpasp.language.clauses import Clause
from delpasp.language.terms import Var

keys = st.lists(st.integers(120, 160), max_size=5)


@given(st.lists(st.tuples(keys, keys), max_size=25))
def test_every_version_of_an_overlay_is_like_a_dict(changes):
    first = dict.fromkeys(range(140), "first")
    versions = [(first, first.copy())]
    for new, gone in changes:
        mapping, plain = versions[-1]
        entries = {key: object() for key in new}
        versions.append((updated(mapping, entries, gone), {k: v for k, v in plain.items() if k not in gone} | entries))
    last, last_plain = versions[-1]
    for mapping, plain in versions:
        assert (dict(mapping.items()), len(mapping)) == (plain, len(plain))
        assert all((key in mapping, mapping.get(key)) == (key in plain, plain.get(key)) for key in range(120, 161))
        assert set(differing_keys(mapping, last)) == {
            k for k in plain | last_plain if plain.get(k) != last_plain.get(k)
        }


@given(st.lists(st.tuples(st.integers(0, 8), st.integers(0, 8)), max_size=25))
def test_a_ranking_is_the_transitive_closure_and_finds_each_cycle(pairs):
    ranking, graph = Ranking(), networkx.empty_graph(9, networkx.DiGraph)
    for higher, lower in pairs:
        longer = ranking.with_pairs([(higher, lower, (higher, lower))])
        cycle = next(longer.cycles([higher]), None)
        assert (cycle is not None) == networkx.has_path(graph, lower, higher)
        if cycle is None:
            ranking = longer
            graph.add_edge(higher, lower)
    assert all({b for b in graph if ranking.is_above(a, b)} == networkx.descendants(graph, a) for a in graph)


terms = st.sampled_from(["a", "b", 1, ("f", "a"), Var("X"), Var("Y"), ("f", Var("X"))])
rules = st.builds(
    lambda x, y, z, name: Clause(("p", x, y), ((name, z),), (), False), terms, terms, terms, st.sampled_from("qr")
)


@given(st.lists(rules, unique=True), st.integers(0, 3), rules)
def test_the_index_of_clauses_misses_none_that_covers(filed, cut, clause):
    found = ClauseIndex().changed(filed).changed(removed=filed[:cut]).candidates(clause)
    assert {one for one in filed[cut:] if one.covers(clause)} <= set(found) <= set(filed[cut:])


@settings(max_examples=40)
@given(st.lists(st.tuples(st.booleans(), st.integers(0, 30), st.booleans()), min_size=40))
def test_a_predicate_keeps_its_facts_and_rules_through_many_changes(changes):
    predicate, held = Predicate(), set()
    for is_added, n, is_rule in changes:
        clause = Clause(("p", n % 2, n), (("q",),) * is_rule, (), not is_rule)
        if is_added and clause not in held:
            predicate, held = predicate.with_clauses([clause]), held | {clause}
        elif clause in held:
            predicate, held = predicate.without(clause), held - {clause}
        found = [*map(Clause, set(predicate.select(("p", 1, None)))), *predicate.ground_rules(("p", 1, None))]
        assert sorted(map(str, found)) == sorted(str(one) for one in held if one.head[1] == 1)
