import json
import re
from dataclasses import asdict

import pytest
from hypothesis import given
from policies_at_random import CONCLUDED, QUERIES, forged_questions, result_of, session_options, twins
from promises import fewer
from strategies import CHOICES

import delpasp
from delpasp.session.expert import Expert
from delpasp.session.messages import Attack, Case, GoalsQuestion, PreferenceQuestion, Review, Topic, Withheld


def consult(client, expert, query, **options):
    return delpasp.consult(delpasp.parse(client), delpasp.parse(expert), query, **options)


@fewer
@given(CHOICES)
def test_private_facts_change_no_transcript(rng):
    first, second, client = twins(rng)
    for query in [*rng.sample(QUERIES, 4), rng.choice(("p(X)", "u(X)", "u(a)", "e(X, Y)"))]:
        options = session_options(rng)

        def seen(expert):
            outcome = consult(client, expert, query, **options)  # noqa: B023
            return json.dumps(outcome.transcript), outcome.client.to_text()

        assert result_of(lambda: seen(first)) == result_of(lambda: seen(second))


@fewer
@given(CHOICES)
def test_private_facts_change_no_reply_to_a_forged_question(rng):
    first, second, client = twins(rng)
    experts = [Expert(delpasp.parse(text)) for text in (first, second)]
    for question in forged_questions(rng, first, client):
        one, other = (result_of(lambda: expert.reply(question)) for expert in experts)  # noqa: B023
        assert one == other


@fewer
@given(CHOICES)
def test_a_disclosed_session_shows_no_private_clause_or_term(rng):
    expert, _, client = twins(rng)
    (name,) = re.findall(r"#private (\w)", expert)
    covered = rf"\b{name}\(" + "a" * (f"#private {name}(" in expert)
    adviser = Expert(delpasp.parse(expert + "".join(f"#disclose {one}/1.\n" for one in CONCLUDED)))
    questions, replies = forged_questions(rng, expert, client), []
    for query in [*rng.sample(QUERIES, 3), "p(X)"]:
        outcome = result_of(lambda: delpasp.consult(delpasp.parse(client), adviser, query, **session_options(rng)))  # noqa: B023
        questions += [] if isinstance(outcome, str) else [one for step in outcome.steps for one in step.messages[::2]]
    for question in questions:
        reply = result_of(lambda: adviser.reply(question))  # noqa: B023
        said = reply if isinstance(reply, str) else json.dumps(asdict(reply))
        assert not {*re.findall("hush|98765", said)} - {*re.findall("hush|98765", repr(question))}
        replies += [said] * (not isinstance(question, GoalsQuestion))
    assert not [said for said in replies if re.search(covered, said)]


@pytest.mark.parametrize("query", ["hiv(ann)", "hiv(bo)", "~hiv(ann)", "hiv(X)"])
def test_a_private_predicate_is_withheld_whatever_it_holds(query):
    assert consult("", "hiv(ann). #private hiv/1.", query).status == "withheld"


@pytest.mark.parametrize(("rules", "context"), [("", "z -< X > 0."), ("z -< X > 0.", "")])
def test_an_unbound_variable_does_not_range_over_private_terms(rules, context):
    expert = f"salary(ann, 98765). #private salary/2. {rules}"
    assert "98765" not in str(consult("", expert, "z", context=context))


def test_nor_does_it_in_a_disclosed_session():
    expert = "salary(98765). double(D) <- salary(S), D is S * 2. z -< X > 0. ~z -< salary(0). #private salary/1."
    outcome = consult("", expert + " #disclose z/0.", "z")
    assert (outcome.status, re.findall("98765|197530", str(outcome))) == ("withheld", [])
    assert "z -< 7 > 0" in str(consult("", expert + " #disclose z/0. size(7).", "z"))


def test_an_aggregate_over_a_secret_is_not_sent():
    expert = "salary(98765). pay(S) <- salary(S). z -< M = #max{S : pay(S)}, M > 0. #private salary/1. #disclose z/0."
    assert consult("", expert, "z").status == "withheld"


@pytest.mark.parametrize(("context", "status"), [("f.", "agreed"), ("f. g -< f.", "withheld"), ("f. q.", "withheld")])
def test_the_context_of_a_disclosed_session_holds_only_open_facts(context, status):
    assert consult("", "p -< f. q -< s. ~p -< q. #private s. #disclose p/0.", "p", context=context).status == status


@pytest.mark.parametrize("held", ["", "s."])
@pytest.mark.parametrize("attacker", [Case("~p", ("~p -< s",), ("s",)), Case("s", ()), Case("m", ()), Case("o", ())])
def test_a_disclosed_session_is_no_way_to_ask_about_other_secrets(held, attacker):
    expert = f"f. p -< f, not x. ~p -< s. x -< m, g. m <- s. o <- s. {held} "
    adviser = Expert(delpasp.parse(expert + "a: p -< f. b: ~p -< s. a > b. #private s. #disclose p/0."))
    root = Case("p", ("p -< f",))
    assert adviser.reply(PreferenceQuestion(Topic("p"), (root,), attacker, Attack(root, ()))) == Withheld()
    assert adviser.reply(Review(Topic("p"), ("s", "f"))).held == (None, True)


@pytest.mark.parametrize(
    ("attacker", "point"),
    [(Case("~p", ("~p -< m",)), Case("p", ("p -< f",))), (Case("~p", ("~p -< g",)), Case("k", ("p -< f",)))],
)
def test_an_argument_that_needs_a_private_fact_is_no_test_for_it(attacker, point):
    rules = "f. g. p -< f. p -< f, g, m. ~p -< m. ~p -< g. p -< g, f. m <- s. k <- p, s. #private s/0. #disclose p/0."
    question = PreferenceQuestion(Topic("p"), (Case("p", ("p -< f",)),), attacker, Attack(point, ()))
    assert Expert(delpasp.parse(rules + " s.")).reply(question) == Expert(delpasp.parse(rules)).reply(question)


def test_the_goals_of_a_disclosed_query_do_not_depend_on_private_facts():
    rules = "ok(X) -< case(X). ~ok(X) -< hiv(X), takes(X, azt). case(ann). #private hiv/1. #disclose ok/1."
    question = GoalsQuestion(Topic("ok(ann)"), ("takes/2",))
    with_it, without = (Expert(delpasp.parse(rules + held)).reply(question) for held in (" hiv(ann).", ""))
    assert with_it == without
    assert "takes(ann, _)" in with_it.goals


def test_a_list_of_instances_names_nobody_who_is_only_in_private_facts():
    expert = "hiv(ann). case(bo). treat(X) -< hiv(X). treat(X) -< case(X). #private hiv/1. #disclose treat/1."
    outcome = consult("", expert, "treat(X)")
    assert (dict(outcome.cases), "ann" in re.findall(r"\w+", str(outcome))) == ({"treat(bo)": "agreed"}, False)


def test_a_client_names_no_instance_that_only_its_private_facts_give():
    outcome = consult("hiv(ann). treat(X) -< hiv(X). #private hiv/1.", "treat(bo).", "treat(X)")
    assert "ann" not in re.findall(r"\w+", json.dumps(outcome.transcript))


def test_a_priority_through_a_secret_rule_still_holds():
    expert = "f. a: p -< f. b: o -< s. c: ~p -< f. a > b. b > c. #private s."
    outcome = consult("f. ~p -< f.", expert, "p", learn="rules")
    assert (outcome.answer, outcome.differences, "a > c." in outcome.client.to_text()) == ("yes", [], True)


def test_the_transcript_does_not_depend_on_the_name_of_the_experts_file(tmp_path):
    for name in ("one", "two"):
        (tmp_path / f"{name}.delp").write_text("f. p -< f.")
    one, two = (delpasp.consult(delpasp.parse(""), delpasp.load(tmp_path / f"{n}.delp"), "p") for n in ("one", "two"))
    assert one.transcript == two.transcript


def test_a_private_function_is_never_called_for_a_session():
    calls = []
    text = "guest(al). seen(X) -< guest(X). welcome(X) -< guest(X). ~welcome(X) -< guest(X), banned(X)."
    text += " #private banned/1."
    expert = delpasp.parse(text, functions={"banned": lambda name: calls.append(name) or True})
    outcomes = [delpasp.consult(delpasp.parse(""), expert, query).status for query in ("welcome(al)", "seen(al)")]
    assert (outcomes, calls) == (["withheld", "agreed"], [])
    assert expert.program.without([("banned", 1)]).predicate("banned").has(("banned", "al")) is False
    assert (expert.query("welcome(al)").answer, set(calls)) == ("no", {"al"})
