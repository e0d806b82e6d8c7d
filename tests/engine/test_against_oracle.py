"""The engine, with each of its shortcuts and caches, against the naive evaluator."""

import pytest
from agreement import check_answers, check_arguments
from hypothesis import given
from hypothesis import strategies as st
from oracle import Ground, Oracle, Rule, argument_of, rule_of
from strategies import (
    any_ground,
    instances,
    programs,
    queries,
    signed,
    tangled,
    with_variables,
)

import delpasp
from delpasp.language.parser import parse_clause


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


@given(programs(tangled), st.randoms(use_true_random=False))
def test_interleaved_changes_and_queries(program, rng):
    facts = [rng.choice(["u", "v", "w", "x", "y", signed(rng, "abc"), signed(rng, "abc")]) for _ in range(6)]
    changes = [*facts, *rng.choices(program.defeasible, k=2), Rule(signed(rng, "abc"), frozenset("y"))]
    check_changes(delpasp.parse(program.text()), program, rng.sample(changes, len(changes)), rng)


POLICY = ["p(X) -< f(X)", "~p(X) -< f(X), e(X, Y), q(Y)", "q(X) -< f(X), not s(X)", "~q(X) -< e(Y, X)", "s(X) -< t(X)"]
STRICT = ["t(X) <- e(X, X)", "t(Y) <- t(X), e(X, Y)", "~p(X) <- s(X), h(X)"]


@given(st.randoms(use_true_random=False))
def test_interleaved_changes_under_rules_with_variables(rng):
    def ground(rules):
        return tuple({one for rule in rules for one in instances(rule_of(parse_clause(rule)), "12")})

    strict = rng.sample(STRICT, rng.randint(0, 3))
    facts = [f"{name}({n})" for name in ("f", "f", "h", "p", "~s", "~t") for n in "12"]
    facts += [f"e({x}, {y})" for x in "12" for y in "12"]
    agent = delpasp.parse("".join(f"{rule}.\n" for rule in POLICY + strict))
    check_changes(agent, Ground((), ground(strict), ground(POLICY)), rng.choices(facts, k=10), rng)
