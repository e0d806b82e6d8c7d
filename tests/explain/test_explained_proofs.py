"""Explanations are checked against the naive evaluator, which shares no code with them."""

from hypothesis import assume, given
from hypothesis import strategies as st
from oracle import Oracle, argument_of, chain, complement, rule_of
from strategies import any_ground, programs, queries, with_variables

import delpasp
from delpasp.engine.dispute import Condition, Dispute
from delpasp.explain.excerpts import Bounds, excerpt
from delpasp.language.reader import read_query
from delpasp.render.explanation import Tree, explain

ROOMY = 100_000
any_program = programs(any_ground) | programs(with_variables)


def both(program):
    oracle = Oracle(getattr(program, "ground", program))
    assume(oracle.is_valid)
    return delpasp.parse(program.text()), oracle


def explained(agent, query, **options):
    return explain(agent.program, None, read_query(query), **options)


def lines_of(graph):
    lines = {}
    for number, node in graph.nodes.items():
        parent = next(graph.predecessors(number), None)
        lines[number] = [*lines.get(parent, ()), argument_of(node["argument"])]
    return lines


def check_edges(graph, oracle):
    lines = lines_of(graph)
    for parent, child, edge in graph.edges(data=True):
        attacker, target = lines[child][-1], lines[parent][-1]
        assert oracle.extends(lines[parent], attacker)
        assert edge["kind"] == oracle.defeat(attacker, target)
        if edge["point"] is None:
            assert any(attacker[1] in rule.assumed for rule in target[0])
        else:
            point = argument_of(edge["point"])
            assert point in oracle.points(attacker, target)
            assert oracle.compare(attacker, point) == {"proper": ">", "blocking": "="}[edge["kind"]]
    return lines


def check_proof(graph, oracle):
    """Each mark follows from what is shown alone. The oracle's own marks are not consulted."""
    lines = check_edges(graph, oracle)
    assert lines[0][0] in oracle.arguments
    for number, line in lines.items():
        marks = [graph.nodes[child]["mark"] for child in graph.succ[number]]
        if graph.nodes[number]["mark"] == "D":
            assert marks == ["U"]
        else:
            assert set(marks) <= {"D"}
            assert {lines[child][-1] for child in graph.succ[number]} == set(oracle.children(line))


@given(any_program)
def test_the_default_explanation_is_a_proof_of_the_answer(program):
    agent, oracle = both(program)
    for query in queries(oracle):
        why = agent.query(query).explain()
        if why.is_cut:
            why = explained(agent, query, limit=ROOMY)
        assert not why.is_cut
        for tree in why.trees:
            check_proof(tree.graph, oracle)
        roots = {argument_of(tree.argument): tree.mark for tree in why.trees}
        if why.answer in ("yes", "no"):
            claim = query if why.answer == "yes" else complement(query)
            assert [(argument[1], mark) for argument, mark in roots.items()] == [(claim, "U")]
        else:
            assert roots == dict.fromkeys(oracle.arguments_for(query) + oracle.arguments_for(complement(query)), "D")


@given(any_program)
def test_steps_derive_their_claim_and_cite_the_lines_that_hold_them(program):
    agent, oracle = both(program)
    source = program.text().splitlines()
    built_ins = [fact for fact in oracle.program.facts if fact[0].isdigit()]
    for query in queries(oracle):
        record = agent.query(query).explain(full=True).to_dict()
        for argument in record["arguments"].values():
            steps = argument["steps"]
            assert argument["claim"] in chain(built_ins, [rule_of(step["text"]) for step in steps])
            assert {step["text"] for step in steps if " -< " in step["text"]} == set(argument["rules"])
            for step in steps:
                name = step["text"].replace("(", " ").split(" ")[0]
                assert source[step["line"] - 1].split(": ")[-1].startswith(name)
        for side in record["sides"]:
            assert bool(side["no_argument"]) == (not oracle.arguments_for(side["claim"]))
            for gap in side["no_argument"]["gaps"] if side["no_argument"] else ():
                assert not oracle.arguments_for(gap["literal"])
                assert not any(oracle.arguments_for(one) for miss in gap["closest"] for one in miss["lacks"])


@given(programs(any_ground))
def test_the_full_explanation_accounts_for_every_attacker(program):
    agent, oracle = both(program)
    for query in queries(oracle)[:2]:
        why = explained(agent, query, full=True, limit=4000)
        if why.is_cut:
            assert sum(len(tree.graph) for tree in why.trees) > 200
            continue
        for tree in why.trees:
            lines = check_edges(tree.graph, oracle)
            assert (tree.mark, len(lines)) == (oracle.mark(lines[0]), oracle.size(lines[0]))
            for number, line in lines.items():
                rejected = {argument_of(one.argument): one for one in tree.graph.nodes[number]["rejected"]}
                attackers = {a for a in oracle.arguments if oracle.defeat(a, line[-1]) or oracle.points(a, line[-1])}
                assert rejected.keys() == attackers - set(oracle.children(line))
                for attacker, one in rejected.items():
                    assert one.kind == oracle.defeat(attacker, line[-1])
                    check_exclusion(oracle, line, attacker, one)


def check_exclusion(oracle, line, attacker, rejected):
    earlier = list(map(argument_of, rejected.earlier))
    if rejected.condition is Condition.BLOCKING:
        assert rejected.kind == oracle.defeat(line[-1], line[-2]) == "blocking"
    elif rejected.condition is Condition.REPEATS:
        assert earlier[0] in line and attacker[0] <= earlier[0][0]
    elif rejected.condition is Condition.DISCORDANT:
        assert set(earlier) <= set(line[len(line) % 2 :: 2])
        assert not oracle.is_coherent(attacker[0].union(*(rules for rules, _ in earlier)))
    else:
        assert rejected.kind is None


@given(programs(any_ground), st.booleans(), st.integers(1, 8), st.randoms(use_true_random=False))
def test_a_cut_tree_has_true_marks_and_the_lines_that_were_asked_for(program, full, nodes, rng):
    agent, oracle = both(program)
    arguments = [argument for query in queries(oracle) for argument in agent.arguments(query)]
    for argument in arguments[:4]:
        whole = agent.tree(argument).graph
        line, node = [argument], 0
        while whole.succ[node]:
            node = rng.choice(list(whole.succ[node]))
            line.append(whole.nodes[node]["argument"])
        dispute = Dispute(agent.program)
        wanted = [[*line, argument]] if nodes % 2 else []  # The root cannot come again, so its last step is dropped.
        graph = excerpt(dispute.root(argument), Bounds.of(nodes), full=full, lines=wanted)
        assert not wanted or Tree(graph).node_of(line) is not None
        for number, shown in check_edges(graph, oracle).items():
            assert graph.nodes[number]["mark"] == oracle.mark(shown)
            if full or graph.nodes[number]["mark"] == "U":
                assert graph.nodes[number]["cut"] or len(graph.succ[number]) == len(oracle.children(shown))
