"""The engine, with each of its shortcuts and caches, against the naive evaluator."""

from contextlib import contextmanager
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import Ground, Oracle, Rule, argument_of, complement, rule_of
from strategies import (
    any_ground,
    crowded,
    duelling,
    instances,
    layered,
    programs,
    queries,
    signed,
    tangled,
    with_variables,
)

import delpasp
from delpasp.dialectics import arguments
from delpasp.engine.dispute import Dispute
from delpasp.language.parser import parse_clause, parse_literal
from delpasp.search import warrant
from delpasp.search.pairing import Pairer, Pairing


def check_answers(agent, oracle):
    for atom in queries(oracle):
        assert agent.query(atom).answer == oracle.answer(atom), atom


def check_arguments(agent, oracle):
    for literal in (literal for atom in queries(oracle) for literal in (atom, complement(atom))):
        found = [argument_of(argument) for argument in agent.arguments(literal)]
        assert len(found) == len(set(found))
        assert set(found) == set(oracle.arguments_for(literal))


@contextmanager
def searching(batch, small_support):
    """Treat small programs as large ones are treated: search with learning, where they would be listed."""
    with patch.multiple(arguments, BATCH=batch, SMALL_SUPPORT=small_support), patch.object(warrant, "FIRST_BUDGET", 1):
        yield


@given(programs(any_ground))
def test_ground_programs(program):
    agent, oracle = delpasp.parse(program.text()), Oracle(program)
    check_answers(agent, oracle)
    check_arguments(agent, oracle)
    assert [result.query for result in agent.answers()] == oracle.argued_atoms()


@given(programs(tangled))
def test_full_trees(program):
    agent, oracle = delpasp.parse(program.text()), Oracle(program)
    for argument in (argument for atom in queries(oracle) for argument in agent.arguments(atom)):
        tree, line = agent.tree(argument), [argument_of(argument)]
        assert (tree.mark, len(tree.graph)) == (oracle.mark(line), oracle.size(line))


@pytest.mark.parametrize("limits", [(1, 500), (2, 0), (1, 5), (64, 500)])
@given(programs(layered) | programs(any_ground))
def test_learning_loses_no_undefeated_argument(limits, program):
    """Stronger than equal answers: no region may cover an argument that is marked U, at the root or below it."""
    oracle = Oracle(program)
    with searching(*limits):
        agent = delpasp.parse(program.text())
        check_answers(agent, oracle)
        check_arguments(agent, oracle)
        dispute = Dispute(agent.program)

        def plain(moves):
            return [argument_of(dispute.shown[move.attacker]) for move in moves]

        for literal in (literal for atom in queries(oracle) for literal in (atom, complement(atom))):
            claim = dispute.cone.number(parse_literal(literal))
            expected = {root for root in oracle.arguments_for(literal) if oracle.mark([root]) == "U"}
            by_size = plain(dispute.undefeated(dispute.line(), claim, by_size=True))
            assert set(plain(dispute.undefeated(dispute.line(), claim))) == set(by_size) == expected
            assert [len(rules) for rules, _ in by_size] == sorted(len(rules) for rules, _ in expected)
            for root in list(dispute.arguments.pools[claim])[:3]:
                line = [argument_of(dispute.shown[root])]
                deniers = {child for child in oracle.children(line) if oracle.mark([*line, child]) == "U"}
                assert set(plain(dispute.deniers(dispute.line(root)))) == deniers


@given(programs(duelling) | programs(crowded))
def test_a_pairing_is_found_only_where_the_mark_is_u(program):
    oracle, dispute = Oracle(program), Dispute(delpasp.parse(program.text()).program)
    pairer = Pairer(dispute.arguments, dispute.defeats)

    def visit(line):
        mark = oracle.mark([argument_of(dispute.shown[move.attacker]) for move in line.moves])
        assert mark == "U" or not isinstance(pairer.pair(line), Pairing)
        assert (mark == "U") == (dispute.warrant.denier(line) is None)
        for move in list(dispute.extensions(line))[: 4 - len(line)]:
            line.push(move)
            visit(line)
            line.pop()

    for claim in ("p", "~p"):
        for root in dispute.arguments.pools[dispute.cone.number((claim,))]:
            visit(dispute.line(root))


@given(programs(with_variables))
def test_programs_with_variables_answer_as_their_naive_grounding(program):
    oracle = Oracle(program.ground)
    if not oracle.is_valid:
        with pytest.raises(delpasp.ProgramError, match="contradict"):
            delpasp.parse(program.text())
        return
    agent = delpasp.parse(program.text())
    check_answers(agent, oracle)
    check_arguments(agent, oracle)
    listed = {atom: oracle.answer(atom) for atom in oracle.argued_atoms() if atom[0].isalpha()}
    assert {result.query: result.answer for result in agent.answers()} == listed
    assert [result.query for result in agent.answers("r(X, X)")] == [a for a in ("r(1, 1)", "r(2, 2)") if a in listed]


def check_changes(agent, program, changes, rng):
    """Add or retract each fact or rule. A refusal must be right, and must leave the agent as it was."""
    for change in changes:
        field = "defeasible" if isinstance(change, Rule) else "facts"
        known = getattr(program, field)
        after = program._replace(
            **{field: tuple(c for c in known if c != change) if change in known else (*known, change)}
        )
        edit = agent.retract if change in known else agent.add
        text = f"{change.text() if isinstance(change, Rule) else change}."
        if Oracle(after).is_valid:
            edit(text)
            program = after
        else:
            with pytest.raises(delpasp.ProgramError, match="contradict"):
                edit(text)
        oracle = Oracle(program)
        for atom in rng.sample(queries(oracle), len(queries(oracle)) * 2 // 3):
            assert agent.query(atom).answer == oracle.answer(atom), atom
    check_answers(delpasp.parse(agent.to_text()), Oracle(program))


@given(programs(tangled), st.randoms(use_true_random=True))
def test_interleaved_changes_and_queries(program, rng):
    facts = [rng.choice(["u", "v", "w", "x", "y", signed(rng, "abc"), signed(rng, "abc")]) for _ in range(6)]
    changes = [*facts, *rng.choices(program.defeasible, k=2), Rule(signed(rng, "abc"), frozenset("y"))]
    check_changes(delpasp.parse(program.text()), program, rng.sample(changes, len(changes)), rng)


POLICY = ["p(X) -< f(X)", "~p(X) -< f(X), e(X, Y), q(Y)", "q(X) -< f(X), not s(X)", "~q(X) -< e(Y, X)", "s(X) -< t(X)"]
STRICT = ["t(X) <- e(X, X)", "t(Y) <- t(X), e(X, Y)", "~p(X) <- s(X), h(X)"]


@given(st.randoms(use_true_random=True))
def test_interleaved_changes_under_rules_with_variables(rng):
    def ground(rules):
        return tuple({one for rule in rules for one in instances(rule_of(parse_clause(rule)), "12")})

    strict = rng.sample(STRICT, rng.randint(0, 3))
    facts = [f"{name}({n})" for name in ("f", "f", "h", "p", "~s", "~t") for n in "12"]
    facts += [f"e({x}, {y})" for x in "12" for y in "12"]
    agent = delpasp.parse("".join(f"{rule}.\n" for rule in POLICY + strict))
    check_changes(agent, Ground((), ground(strict), ground(POLICY)), rng.choices(facts, k=10), rng)
