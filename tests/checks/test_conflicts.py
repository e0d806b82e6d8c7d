import pytest

import delpasp
from delpasp.checks.conflicts import conflicts
from delpasp.checks.inventory import Inventory
from delpasp.checks.warnings import warnings

RANKED = "x: z -< y. w: ~z -< y. x > w. "
"""Priorities elsewhere, which switch the warnings on."""


def messages(text, **facts):
    return [notice.message for notice in conflicts(Inventory(delpasp.parse(text, facts=facts).program))]


def test_a_program_without_priorities_or_tables_is_left_alone():
    assert messages("a: p(X) -< q(X). b: ~p(X) -< r(X).") == []


def test_a_table_switches_the_warning_on_and_check_gives_it():
    program = delpasp.parse("a: p(X) -< q(X).\nb: ~p(X) -< r(X).", facts={"q": [(1,)], "r": [(2,)]}).program
    (notice,) = warnings(program)
    assert notice.message == "a and b can conflict, and nothing ranks them; add `a > b.` or `b > a.`"
    assert notice.place.line == 2


def test_rules_without_labels_are_named_by_place():
    (message,) = messages(RANKED + "\np(X) -< q(X).\n~p(X) -< r(X).")
    assert message.startswith("<text>:2 and <text>:3 can conflict")
    assert "label both" in message


def test_a_tie_that_blocks_an_exception_says_so():
    text = "usual: give -< first_line. allergy: ~give -< first_line, allergic. lab: give -< sensitive."
    (message,) = messages(RANKED + text)
    assert "allergy and lab can conflict, and nothing ranks them, so lab can save usual from allergy" in message


def test_a_conflict_through_a_strict_rule():
    (message,) = messages(RANKED + "a: single(X) -< q(X). b: married(X) -< r(X). ~single(Y) <- married(Y).")
    assert message.startswith("a and b can conflict")


@pytest.mark.parametrize(
    "rules",
    [
        "a: p(X) -< q(X). b: ~p(X) -< r(X). a > b.",
        "a: p(X) -< q(X). b: ~p(X) -< r(X). c: p(X) -< s(X), r(X). a > c. c > b.",
        "p(X) -< q(X, _). ~p(Y) -< q(Y, Z), r(Z).",
        "flies(X) -< bird(X). ~flies(X) -< penguin(X). bird(X) <- penguin(X).",
        "p(a) -< q(a). ~p(b) -< r(b).",
        "p(X) -< q(X), s(X). ~p(X) -< r(X), not s(X).",
        "p(X) -< score(X, S), S >= 700. ~p(X) -< score(X, T), 700 > T.",
        "p(X) -< good(X). ~p(X) -< poor(X). good(X) <- score(X, S), S > 700. poor(X) <- score(X, S), S < 500.",
        "p(X) -< due(X, D), D > 2024-06-30. ~p(X) -< due(X, D), D =< 2024-06-30.",
        "p(X) -< q(X). ~p(X) <- r(X).",
        "p(X) -< q(X). ~p(X) -< r(X). a: q(X) -< s(X). b: r(X) -< t(X). a > b.",
    ],
)
def test_rules_that_are_ranked_or_never_meet(rules):
    assert messages(RANKED + rules) == []


@pytest.mark.parametrize(
    "rules",
    [
        "p(X) -< score(X, S), S >= 700. ~p(X) -< score(X, T), T =< 700.",
        "p(X) -< q(X). ~p(X) -< q(X).",
        "a: p(X) -< q(X, y, _, _). b: ~p(X) -< q(X, _, y, _). c: p(X) -< q(X, _, _, y). b > a.",
        "p(X) -< tag(X, a). ~p(X) -< tag(X, b).",
        "p(X) -< q(X). ~p(X) -< q(X), r(X). #criterion priority.",
    ],
)
def test_rules_that_can_tie(rules):
    (message,) = messages(RANKED + rules)
    assert "nothing ranks them" in message


def test_a_table_with_one_row_for_each_case_keeps_its_values_apart():
    rules = "p(X) -< fare(X, full). ~p(X) -< fare(X, free)."
    assert messages(rules, fare=[(1, "full"), (2, "free")]) == []
    assert len(messages(rules, fare=[(1, "full"), (1, "free")])) == 1


@pytest.mark.parametrize(
    "rules",
    [
        "a: p(X) -< q(X). b: p(X) -< r(X).",
        "a: p(X) -< q(X). b: ~s(X) -< r(X).",
        "a: p(1) -< q(1). b: ~p(2) -< r(2).",
        "a: p(X) -< q(X), X > 5. b: ~p(X) -< r(X), X < 3.",
    ],
)
def test_a_priority_between_rules_that_never_conflict(rules):
    assert messages(rules + " a > b.") == ["`a > b` has no effect, because the two rules never conflict"]


def test_two_rules_with_one_instance_on_both_sides_of_a_rival():
    rules = "base: ~pay(C) -< fare(C, _). big: pay(C) -< large(C). free: ~pay(C) -< fare(C, free)."
    (message,) = messages(rules + " free > big. big > base.")
    assert message.startswith("free and base can have the same instance, which is then both above and below big")
