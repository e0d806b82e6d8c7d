"""Disputes over premises with many derivations, settled on a sample of those."""

from functools import cache
from unittest.mock import patch

import pytest
from arenas import arena_of, claims, plain, playing
from hypothesis import given
from oracle import Oracle, Rule
from strategies import FACTS, finished, programs, some

import delpasp
from delpasp.engine.dispute import Dispute
from delpasp.language.parser import parse_argument
from delpasp.search import samples
from delpasp.search.arena import Arena
from delpasp.search.premises import premises


def shared_premise(rng):
    """A premise with five or six derivations under a few rules for and against p. Sometimes it has a flaw that lets the
    dispute tell its derivations apart."""
    steps = [[(f"s{n}", f"f{n}{k}") for k in range(size)] for n, size in enumerate(rng.choice([(5,), (6,), (2, 3)]))]
    base = rng.choice([set(), set(), {"m"}])
    ladder = [
        Rule(head, frozenset({fact} | ({"s0"} if head == "s1" else base))) for step in steps for head, fact in step
    ]
    facts, top = [fact for step in steps for _, fact in step], ladder[-1].head
    if rng.random() < 0.2:
        ladder[-1] = ladder[-1]._replace(body=ladder[-1].body | {rng.choice(["u", "m", facts[-2]])})
    upper = [Rule("p", frozenset([top]) | some(rng, FACTS, 0, 0, 1))]
    for head in ("~p", rng.choice(["p", "~p"]), rng.choice(["p", "~p", "~m"]))[: rng.randint(1, 3)]:
        below = {rng.choice([top, top, top, top, "u", "s0", facts[0]])}
        upper.append(Rule(head, some(rng, FACTS, 1, 1, 2) | below))
    strict = [Rule(rng.choice(["~p", "~m", "z"]), frozenset([top, rng.choice("um")]))] * (rng.random() < 0.15)
    program = finished(rng, [*FACTS, *facts], strict, [*upper, Rule("m", frozenset("v"))])
    return program._replace(defeasible=(*program.defeasible, *ladder))


def marker(oracle):
    """The naive mark, which depends on a line only through its last two arguments and the set on each side."""
    known = {}

    def mark(line):
        key = tuple(line[-2:]), frozenset(line[::2]), frozenset(line[1::2])
        if key not in known:
            known[key] = "D" if any(mark([*line, child]) == "U" for child in oracle.children(line)) else "U"
        return known[key]

    oracle.is_coherent = cache(oracle.is_coherent)
    return mark


@given(programs(shared_premise))
def test_a_verdict_on_a_sample_is_the_mark_in_the_whole_tree(program):
    arena, oracle = arena_of(program), Oracle(program)
    numbers = claims(arena, oracle)
    whole = arena.warrant.crowds.graph(arena.warrant.crowds.listing(numbers.values()))
    roots = [argument for argument in whole.arguments if argument.claim in (numbers["p"], numbers["~p"])]
    if len(roots) <= 12:
        mark = marker(oracle)
    else:  # The naive evaluator would take minutes. The whole game is held to it in test_warrant.py.
        exact, found = (
            arena_of(program),
            {plain(arena, argument): arena.shown[argument] for argument in whole.arguments},
        )

        def mark(line):
            with patch.object(samples, "TURNS", 100):
                return "D" if exact.warrant.denier(exact.line(exact.found[found[line[0]]])) else "U"

    for root in roots[::3]:
        if verdict := arena.warrant.crowds.on_sample(arena.line(root), lambda: None):
            alike = [other for other in roots if other.claim == root.claim and verdict.shared_by <= other.rules]
            assert {mark([plain(arena, other)]) for other in alike} == {"D" if verdict.denier else "U"}


@pytest.mark.parametrize(
    "rules, answer",
    [
        ("p -< a60. ~p -< a60, x.", "undecided"),
        ("p -< a60. ~p -< a60, x. ~p -< a60, y.", "no"),
        ("p -< a60. ~p -< a60, x. ~p -< x, y.", "no"),
        ("p -< a60. ~p -< a60, x. p -< a60, x, y.", "yes"),
        ("p -< a60. ~p -< a60, m. m -< x. ~m -< x, y.", "yes"),
        ("p -< a60. ~p -< a60, x. ~a30 -< y.", "undecided"),
    ],
)
def test_both_sides_on_one_ladder(rules, answer):
    def ladder(steps):
        rungs = (f"{side}{n}. a{n} -< a{n - 1}, {side}{n}." for n in range(1, steps + 1) for side in "lr")
        return f"a0. x. y. {' '.join(rungs)} {rules.replace('a60', f'a{steps}').replace('a30', f'a{steps // 2}')}"

    assert delpasp.parse(ladder(2)).query("p").answer == answer
    assert delpasp.parse(ladder(60)).query("p").answer == answer


def premise(derivations):
    return "x. y. z. " + " ".join(f"f{n}. s -< f{n}." for n in range(derivations))


@pytest.mark.parametrize("derivations, mark", [(4, "U"), (5, "D"), (9, "D")])
def test_answers_that_do_not_grow_with_the_premise_run_out(derivations, mark):
    answers = " ".join(f"g{n}. a{n}: ~p -< g{n}. a{n} > low." for n in range(4))
    agent = delpasp.parse(f"{premise(derivations)} low: p -< s. p -< s, z. ~p -< s, z, x. ~p -< y. {answers}")
    dispute = Dispute(agent.program)
    with playing(100):
        assert dispute.root(parse_argument("~p {~p -< y}")).mark == mark


def test_derivations_are_not_interchangeable_if_only_some_can_be_attacked():
    rules = "p -< s. ~p -< s, x. p -< s, x, y. ~m -< z. m -< y."
    agent = delpasp.parse(f"{premise(5)} f5. s -< f5, m. {rules}")
    dispute = Dispute(agent.program)
    with playing(100):
        marks = {str(one): dispute.root(one).mark for one in dispute.arguments_for(("p",))}
        roots = {str(node.argument) for node in dispute.undefeated_roots(("p",))}
    assert roots == {one for one, mark in marks.items() if mark == "U"}
    assert {marks[one] for one in marks if "m -< y" in one} == {"D"}
    assert marks["p {p -< s; s -< f0}"] == "U"


@pytest.mark.parametrize(
    "last, is_interchangeable", [("s -< f5.", True), ("s -< f5, m.", False), ("s -< f0, y.", False)]
)
def test_which_premises_are_interchangeable(last, is_interchangeable):
    arena = Arena(delpasp.parse(f"{premise(5)} f5. {last} p -< s. ~p -< s, x. ~m -< z. m -< y.").program)
    claim, shared = arena.cone.number(("p",)), arena.cone.number(("s",))
    _, found = premises(claim, arena.supports, arena.defeats, arena.comparison, arena.specificity(False))
    assert (shared in [one.literal for one in found]) == is_interchangeable
