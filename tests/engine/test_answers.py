"""The cache of answers, at the edges where it must let go."""

from unittest.mock import patch

import pytest
from agreement import check_answers
from arenas import learning
from hypothesis import given
from oracle import Oracle, argument_of
from strategies import any_ground, layered, programs

import delpasp
from delpasp.engine import answers
from delpasp.grounding import reads

POLICY = "c(other). p(X) -< a(X). ~p(X) -< b(X), q(X). q(X) -< c(X). " + "".join(
    f"a(i{n}). b(i{n}). " for n in range(100)
)


class Favouring:
    """It looks at a name, which a shape leaves out."""

    def prefers(self, first, second):
        return str(first.claim) in ("p(ann)", "~p(bo)")


class Shorter:
    def prefers(self, first, second):
        return len(first.rules) < len(second.rules)


class ShorterOracle(Oracle):
    def compare(self, a, b):
        return ">" if len(a[0]) < len(b[0]) else "<" if len(a[0]) > len(b[0]) else "="


def test_cases_of_one_shape_may_differ_under_a_users_criterion():
    program = "p(X) -< a(X). ~p(X) -< b(X). " + "".join(f"a({name}). b({name}). " for name in ("ann", "bo", "cy"))
    agent = delpasp.parse(program, criterion=Favouring())
    assert [agent.query(f"p({name})").answer for name in ("ann", "bo", "cy")] == ["yes", "no", "undecided"]


@given(programs(layered))
def test_a_users_criterion_is_asked_about_single_arguments_where_others_go_by_families(program):
    oracle = ShorterOracle(program._replace(prefers=()))
    known = set(oracle.arguments)

    class Checked(Shorter):
        def prefers(self, first, second):
            assert {argument_of(first), argument_of(second)} <= known
            return super().prefers(first, second)

    with learning():
        check_answers(delpasp.parse(oracle.program.text(), criterion=Checked()), oracle)


@pytest.mark.parametrize("module, limit", [(answers, "_MAX_KEPT"), (reads, "_MAX_GOALS")])
def test_answers_follow_changes_after_the_cache_or_its_log_has_overflowed(module, limit):
    with patch.object(module, limit, 0):
        agent = delpasp.parse(POLICY + "".join(f"r{n} -< p(i{n}). " for n in range(100)))
        for expected, edit in (("yes", agent.add), ("undecided", agent.retract), ("yes", agent.add)):
            assert {agent.query(f"r{n}").answer for n in range(100)} == {expected}
            edit("".join(f"c(i{n}). " for n in range(100)))


@given(programs(any_ground))
def test_a_cache_that_keeps_nothing_gives_the_same_answers(program):
    with patch.object(answers, "_MAX_KEPT", -(10**6)):
        check_answers(delpasp.parse(program.text()), Oracle(program))


def test_a_fact_that_was_read_before_the_log_overflowed_still_makes_the_answer_stale():
    with patch.object(reads, "_MAX_GOALS", 50):
        for changed in (0, 50, 99):
            agent = delpasp.parse(POLICY + "all -< " + ", ".join(f"p(i{n})" for n in range(100)) + ".")
            assert agent.query("all").answer == "yes"
            agent.add(f"c(i{changed}).")
            assert agent.query("all").answer == "undecided"
