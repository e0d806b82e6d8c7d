import pytest
from agreement import literals
from hypothesis import given
from oracle import Oracle
from strategies import any_ground, programs

import delpasp
from delpasp.engine.dispute import Dispute
from delpasp.grounding.grounder import Grounder
from delpasp.language.parser import parse_literal
from delpasp.search.unopposed import Unopposed

CHAIN = "a. b -< a. c -< b. d -< c. "


def unopposed(text):
    return Unopposed(Grounder(delpasp.parse(text).program))


@given(programs(any_ground))
def test_what_it_derives_is_warranted(program):
    oracle, walk = Oracle(program), unopposed(program.text())
    derived = [literal for literal in literals(oracle) if walk.derives(parse_literal(literal))]
    assert set(program.facts) <= set(derived)
    assert {oracle.answer(literal) for literal in derived} <= {"yes"}


@pytest.mark.parametrize(
    ("more", "derived"),
    [
        ("", "abcd"),
        ("~c -< a.", "ab"),
        ("~c -< a. d -< b.", "abd"),
        ("e <- c.", "abcde"),
        ("e <- c. ~e -< a.", "ab"),
        ("e -< d, not f.", "abcde"),
        ("e -< d, not g. g -< true.", "abcd"),
        ("e -< f. f -< e.", "abcd"),
        ("#except c -< b.", "ab"),
    ],
)
def test_it_stops_at_whatever_could_be_opposed(more, derived):
    for order in ("abcdef", "fedcba"):
        walk = unopposed(CHAIN + more)
        assert sorted(name for name in order if walk.derives((name,))) == list(derived)


def test_an_undisputed_chain_needs_no_cone():
    dispute = Dispute(delpasp.parse(CHAIN).program)
    assert (dispute.answer(("d",)), dispute.size) == ("yes", 0)


@pytest.mark.parametrize(("change", "text", "answer"), [("add", "~c.", "undecided"), ("retract", "a.", "undecided")])
def test_a_changed_fact_reaches_an_answer_that_used_an_earlier_walk(change, text, answer):
    agent = delpasp.parse(CHAIN)
    assert [agent.query(name).answer for name in "cd"] == ["yes", "yes"]
    getattr(agent, change)(text)
    assert agent.query("d").answer == answer


def test_a_new_fact_denies_an_assumption_that_nothing_could_deny_before():
    agent = delpasp.parse("a. p -< a, not owes(jon, _).")
    assert agent.query("p").answer == "yes"
    agent.add("owes(jon, bar).")
    assert agent.query("p").answer == "undecided"
