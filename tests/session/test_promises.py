import json
import random
import re

import pytest
from cases import cases
from hypothesis import assume, given
from oracle import Oracle
from promises import check_ground_promises, check_promises, clauses_of, encounter, fewer, ground_of, sceptical
from strategies import CHOICES, feuding, programs, queries, with_variables

import delpasp


@pytest.mark.parametrize("case", cases("sessions"))
def test_conformance(case):
    assert check_ground_promises(case["client"], case["expert"], case["query"], case["answer"]).status == "agreed"


@pytest.mark.parametrize("strategy", ["smallest", "worst-case", "informed", "misinformed"])
@given(programs(encounter))
def test_promises(strategy, drawn):
    client, expert, query, answer = drawn
    known = {"informed": client.text(), "misinformed": expert.text()}.get(strategy)
    options = {"known": known} if known else {"strategy": strategy}
    outcome = check_ground_promises(client.text(), expert.text(), query, answer, **options)
    assert outcome.status == ("no-opinion" if answer == "undecided" else "agreed")


def test_sceptics_force_long_lines():
    longest = 0
    for seed in range(30):
        rng = random.Random(seed)
        expert = feuding(rng)
        outcome = check_ground_promises(sceptical(rng, expert).text(), expert.text(), "a", Oracle(expert).answer("a"))
        longest = max(longest, *map(len, outcome.steps[-1].state.lines), 0)
    assert longest >= 7


@pytest.mark.parametrize("strategy", ["smallest", "worst-case", "informed"])
@given(CHOICES)
def test_promises_with_variables(strategy, rng):
    client, expert = with_variables(rng), with_variables(rng)
    oracle = Oracle(expert.ground)
    assume(oracle.is_valid and Oracle(client.ground).is_valid)
    decided = [atom for atom in queries(oracle) if atom[0] in "pqrs" and oracle.answer(atom) != "undecided"]
    for query in decided[:3]:
        options = {"strategy": strategy, "known": client.text() if strategy == "informed" else None}
        held = clauses_of(expert.ground) | expert.dormant
        assert (
            check_promises(client.text(), expert.text(), query, oracle.answer(query), held, **options).status
            == "agreed"
        )


@given(programs(encounter), CHOICES)
def test_no_reply_holds_a_private_clause(drawn, rng):
    client, expert, query, answer = drawn
    secret = rng.choice(["u", "v", "w", "x", "a", "b", "c"])
    outcome = check_ground_promises(
        client.text(), f"{expert.text()}#private {secret}/0.\n#disclose {query.lstrip('~')}/0.\n", query, answer
    )
    replies = [
        message for step in outcome.transcript["steps"] for message in step["messages"] if message["from"] == "expert"
    ]
    for reply in replies:
        for point in filter(None, (reply.get("point"), reply.get("denier_point"))):
            del point["claim"]  # It names a part of an argument that the client has already.
        assert secret not in re.findall(r"\w+", json.dumps(reply))
    for step in outcome.transcript["steps"]:
        for question, reply in zip(step["messages"][::2], step["messages"][1::2], strict=True):
            for clause, held in zip(question.get("clauses", ()), reply.get("held", ()), strict=True):
                assert (held is None) == (secret in re.findall(r"\w+", clause))


def heads_of(statement):
    """A `#keep` also covers a `#prefer` that compares a kept claim or rule."""
    if isinstance(statement, delpasp.Clause):
        return [statement.head]
    return [head for side in statement.pair for head in (side.claim, *(rule.head for rule in side.rules))]


@given(programs(encounter), CHOICES)
def test_no_kept_clause_is_lost(drawn, rng):
    client, expert, query, answer = drawn
    kept = rng.sample(["u", "y", "a", "b", "c"], 2)
    text = client.text() + "".join(f"#keep {name}/0.\n" for name in kept)
    outcome = check_ground_promises(text, expert.text(), query, answer, policy=lambda change: True)
    lost = clauses_of(client) - clauses_of(ground_of(outcome.client.to_text()))
    assert not [clause for clause in lost if clause.split()[0].lstrip("~") in kept]
    if outcome.status == "rejected":
        assert outcome.steps[-1].rule == "t9"
        assert any(head[0].lstrip("~") in kept for one in outcome.steps[-1].change.withdrawn for head in heads_of(one))


@fewer
@given(CHOICES)
def test_one_client_meets_several_experts(rng):
    text = encounter(rng)[0].text()
    for _ in range(3):
        _, expert, query, answer = encounter(rng)
        text = check_ground_promises(text, expert.text(), query, answer).client.to_text()


def test_a_settled_order_is_written_down_once_a_learned_rule_turns_it():
    """Both call `~p -< b` and `p -< a` unrelated. Then `c <- b` arrives, and makes the first the more specific."""
    shared = "a. b. e. p -< a. ~p -< b. "
    client = delpasp.parse(shared + "a <- c. ~q -< c, d, e.")
    expert = delpasp.parse(shared + "d. c <- b. p -< b, q. q -< c, d.")
    outcome = delpasp.consult(client, expert, "p")
    (unasked,) = [step for step in outcome.steps if step.rule == "t4" and not step.messages]
    assert list(map(str, unasked.change.preferences)) == ["#prefer ~p {~p -< b} = p {p -< a}"]
    assert (outcome.status, outcome.client.query("p").answer) == ("agreed", "yes")
