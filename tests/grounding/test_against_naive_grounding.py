"""Programs with local variables, aggregates and dates answer as their naive grounding does."""

from contextlib import contextmanager, nullcontext
from itertools import combinations
from unittest.mock import patch

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from naive_grounding import FACTS, QUERIES, policies
from oracle import Oracle, argument_of
from strategies import programs, queries, tangled, with_variables

import delpasp
from delpasp.engine.dispute import Dispute
from delpasp.grounding import catalogue, cone, estimates, tabling


@contextmanager
def always_a_detour():
    with patch.object(tabling, "WIDE", 0), patch.object(estimates, "solutions", lambda *_: 0):
        yield


def oracle_for(policy):
    ground = policy.ground()
    assume(len(ground.defeasible) <= 9)
    return Oracle(ground)


def assert_same_answers(agent, oracle):
    answers = {query: str(agent.query(query).answer).replace("unknown", "undecided") for query in QUERIES}
    assert answers == {query: oracle.answer(query) for query in QUERIES}


@given(policies, st.sampled_from([nullcontext, always_a_detour]))
def test_answers_arguments_and_listings(policy, joins):
    with joins():
        check_policy(policy)


def check_policy(policy):
    oracle = oracle_for(policy)
    if not oracle.is_valid:
        with pytest.raises(delpasp.ProgramError, match="contradict"):
            delpasp.parse(policy.text())
        return
    agent = delpasp.parse(policy.text())
    assert_same_answers(agent, oracle)
    for query in QUERIES:
        assert set(map(argument_of, agent.arguments(query))) == set(oracle.arguments_for(query))
    assert [result.query for result in agent.answers("p(X)")] == [a for a in oracle.argued_atoms() if a[:2] == "p("]


@given(policies, st.lists(st.sampled_from(FACTS), min_size=1, max_size=4))
def test_answers_follow_the_facts_as_they_come_and_go(policy, changes):
    oracle = oracle_for(policy)
    assume(oracle.is_valid)
    agent = delpasp.parse(policy.text())
    for fact in changes:
        assert_same_answers(agent, oracle)
        change, changed = (
            agent.retract if fact in policy.facts else agent.add,
            policy._replace(facts=policy.facts ^ {fact}),
        )
        if (following := oracle_for(changed)).is_valid:
            change(f"{fact}.")
            policy, oracle = changed, following
        else:
            with pytest.raises(delpasp.ProgramError, match="contradict"):
                change(f"{fact}.")
    assert_same_answers(agent, oracle)


@given(programs(with_variables))
def test_conditions_that_share_a_plan_and_joins_that_take_a_detour(program):
    oracle = Oracle(program.ground)
    assume(oracle.is_valid)
    with patch.object(catalogue, "LONG_BODY", 0), patch.object(cone, "LONG_BODY", 0), always_a_detour():
        try:
            agent = delpasp.parse(program.text())
        except delpasp.ProgramError:  # Π may also clash on the terms that a query could bring.
            assume(False)
        for query in queries(oracle):
            assert str(agent.query(query).answer).replace("unknown", "undecided") == oracle.answer(query)


@given(programs(tangled))
def test_strict_rules_that_are_found_through_an_index(program):
    oracle = Oracle(program)
    with patch.object(cone, "MANY_RULES", 0):
        agent = delpasp.parse(program.text())
        dispute = Dispute(agent.program)
        arguments = [one for claim in {claim for _, claim in oracle.arguments} for one in agent.arguments(claim)]
        for first, second in combinations(sorted((one for one in arguments if one.rules), key=str)[:6], 2):
            assert dispute.compare(first, second) == oracle.compare(argument_of(first), argument_of(second))
        for query in queries(oracle):
            assert agent.query(query).answer == oracle.answer(query)
