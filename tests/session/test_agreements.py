import gc
import pickle
import weakref

import pytest

import delpasp

EXPERT, CLIENT = "u. w. s -< u. p -< w.", "~s -< u, p.\n"


def consult(client, expert, query, **options):
    return delpasp.consult(delpasp.parse(client), delpasp.parse(expert), query, **options)


def saved(*arguments, **options):
    return consult(*arguments, **options).client.to_text()


@pytest.mark.parametrize("others", [0, 20])
def test_the_same_expert_is_asked_again(others):
    client = CLIENT + "".join(f'o({n}). #agreed o({n}) by "expert".\n' for n in range(others))
    outcome = consult(saved(client, EXPERT, "s"), EXPERT, "p")
    assert [step.rule for step in outcome.steps] == ["t1", "t13", "t3", "t4", "t2"]
    assert [delpasp.parse(outcome.client.to_text()).query(one).answer for one in "sp"] == ["yes", "yes"]
    assert (outcome.answer, outcome.overturned) == ("yes", [])


@pytest.mark.parametrize(("now", "records"), [("u. w. p -< w. ~s -< u.", ["p", "~s"]), ("u. w. p -< w.", ["p"])])
def test_the_record_follows_an_expert_that_has_changed_its_mind(now, records):
    client = consult(saved(CLIENT, EXPERT, "s"), now, "p").client
    assert sorted(str(delpasp.Literal(one.literal)) for one in client.program.agreements) == records


def test_an_agreement_that_rested_on_a_context_is_not_taken_for_a_change_of_mind():
    expert = "w. s -< u. p -< w."
    outcome = consult(saved(CLIENT, expert, "s", context="u."), expert, "p")
    assert (outcome.status, outcome.unknown_facts, outcome.client.query("s").answer) == ("agreed", ["u"], "yes")


def test_an_unknown_fact_does_not_turn_an_earlier_agreement_unasked():
    expert = "u. w. s -< u. ~s -< u, x, p. a: p -< w. b: ~p -< x. a > b."
    client = saved("x. ~s -< u, x, p. ~p -< x.", expert, "s")
    (turn,) = consult(client, expert, "p").transcript["turned"]
    assert turn == {"query": "s", "facts": ["x"], "without": "yes", "with": "no"}


def test_another_experts_agreement_is_overturned():
    outcome = consult(saved(CLIENT, EXPERT, "s", expert_name="blog"), EXPERT, "p")
    assert (outcome.status, outcome.overturned, outcome.transcript["overturned"]) == ("agreed", ["s"], ["s"])
    assert 'Overturned:\n  #agreed s by "blog".' in str(outcome)
    assert "#agreed s" not in outcome.client.to_text()


@pytest.mark.parametrize(
    ("trust", "status"),
    [('"a" > "b"', "rejected"), ('"a" > "c". #trust "c" > "b"', "rejected"), ('"b" > "a"', "agreed")],
)
def test_trust_protects_an_agreement(trust, status):
    client = saved(f"{CLIENT}#trust {trust}.\n", EXPERT, "s", expert_name="a")
    outcome = consult(client, EXPERT, "p", expert_name="b")
    assert (outcome.status, outcome.client.to_text() == client) == (status, status == "rejected")
    assert '#agreed s by "a".' in str(outcome)


def test_the_policy_may_refuse_to_overturn():
    client = saved(CLIENT, EXPERT, "s", expert_name="a")
    assert consult(client, EXPERT, "p", policy=lambda change: not change.overturned).status == "rejected"


def test_an_agreement_that_had_lapsed_already_is_left_alone():
    outcome = consult('#agreed s by "a". #trust "a" > "expert".', EXPERT, "p")
    assert (outcome.status, outcome.overturned, "#agreed s" in outcome.client.to_text()) == ("agreed", [], True)


def test_learned_rules_can_overturn_too():
    client = 'f(a). f(b). g(b). p(b) -< f(b). #agreed p(b) by "blog".'
    expert = "f(a). p(X) -< f(X). ~p(X) -< f(X), g(X)."
    assert consult(client, expert, "p(a)", learn="rules").overturned == ["p(b)"]


def test_an_outcome_can_be_pickled_and_its_agents_are_freed():
    client = delpasp.parse(CLIENT + "".join(f'o({n}). #agreed o({n}) by "expert".\n' for n in range(20)))
    expert = delpasp.parse(EXPERT + " #private hush/0. hush.")
    outcome = delpasp.consult(client, expert, "p", learn="rules")
    copy = pickle.loads(pickle.dumps(outcome))
    assert (copy.transcript, delpasp.consult(copy.client, expert, "s").answer) == (outcome.transcript, "yes")
    texts = [weakref.ref(agent.program.text) for agent in (client, expert)]
    del client, expert, outcome
    for _ in range(3):
        gc.collect()
    assert [text() for text in texts] == [None, None]


def test_an_experts_name(tmp_path):
    (tmp_path / "stem.delp").write_text("p.")
    (tmp_path / "named.delp").write_text('p. #agent "head \\"office\\"".')
    for expert, option, name in [
        (delpasp.parse("p."), None, "expert"),
        (delpasp.load(tmp_path / "stem.delp"), None, "stem"),
        (delpasp.load(tmp_path / "named.delp"), None, 'head "office"'),
        (delpasp.load(tmp_path / "named.delp"), "x\n#keep p.", "x\n#keep p."),
    ]:
        client = delpasp.parse(delpasp.consult(delpasp.parse(""), expert, "p", expert_name=option).client.to_text())
        assert [agreed.expert for agreed in client.program.agreements] == [name]
        assert (client.program.learned_from(delpasp.Clause(("p",))), list(client.program.settings.guards)) == (name, [])
