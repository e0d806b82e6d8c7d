import re
from pathlib import Path

import pytest

import delpasp
from delpasp.examples import path_of

QUERY = "buy_stocks(acme)"
EXPERT, CLIENT, SCEPTIC = (delpasp.load(path_of(name)).to_text() for name in ("expert", "client", "sceptic"))
SANCTIONS = "sanctioned(acme). sanctioned(zeta). ~buy_stocks(X) <- sanctioned(X)."


def consult(client, expert=EXPERT, query=QUERY, **options):
    return delpasp.consult(delpasp.parse(client), delpasp.parse(expert), query, **options)


def rules(outcome):
    return " ".join(step.rule for step in outcome.steps)


def changes(outcome, kind):
    return {str(clause) for step in outcome.steps for clause in getattr(step.change, kind)}


JUSTIFICATION = {
    "has_new_product(acme)",
    "stock_will_rise(acme) -< has_new_product(acme)",
    "buy_stocks(acme) -< stock_will_rise(acme)",
}


def test_an_empty_client_gains_the_justification():
    outcome = consult("")
    assert (rules(outcome), outcome.status, outcome.answer) == ("t1 t2", "agreed", "yes")
    assert changes(outcome, "added") == JUSTIFICATION


def test_an_objection_is_answered_and_nothing_else_is_sent():
    outcome = consult(CLIENT)
    assert rules(outcome) == "t1 t3 t5 t6 t2"
    answer = {"strong_co(steel)", "~risky_co(acme) -< in_fusion(acme, steel), strong_co(steel)"}
    assert (changes(outcome, "added"), changes(outcome, "withdrawn")) == (JUSTIFICATION | answer, set())
    assert "starter" not in repr(dict(outcome.transcript))
    assert "debt" not in repr(dict(outcome.transcript))


def test_preferences_settle_objections_that_the_expert_does_not_share():
    outcome = consult(SCEPTIC)
    assert (rules(outcome), changes(outcome, "withdrawn")) == ("t1 t3 t4 t4 t2", {"~has_new_product(acme)"})


def test_a_review_withdraws_one_instance_of_a_strict_rule():
    outcome = consult(SANCTIONS)
    assert rules(outcome) == "t1 t2"
    assert [message.kind for message in outcome.steps[0].messages] == ["query", "justification", "review", "holdings"]
    saved = outcome.client.to_text()
    assert "#except ~buy_stocks(acme) <- sanctioned(acme)." in saved
    queries = (QUERY, "sanctioned(acme)", "sanctioned(zeta)", "~buy_stocks(zeta)")
    assert all(delpasp.parse(saved).query(query).answer == "yes" for query in queries)


@pytest.mark.parametrize(
    ("client", "extra", "query", "context", "status", "answer"),
    [
        (SCEPTIC + "#keep has_new_product/1.", "", QUERY, "", "rejected", "no"),
        ("", "#private strong_co/1.", QUERY, "", "withheld", "unknown"),
        ("", "#private strong_co/1. #disclose buy_stocks/1.", QUERY, "", "agreed", "yes"),
        (CLIENT, "#private strong_co/1. #disclose buy_stocks/1.", QUERY, "", "withheld", "no"),
        ("", "", "buy_stocks(magma)", "", "no-opinion", "unknown"),
        ("", "", "buy_stocks(magma)", "has_new_product(magma).", "agreed", "yes"),
    ],
)
def test_outcomes(client, extra, query, context, status, answer):
    outcome = consult(client, EXPERT + extra, query, context=context)
    assert (outcome.status, outcome.answer) == (status, answer)
    assert (outcome.client.to_text() == client) == (status != "agreed")


def test_worst_case_has_a_budget():
    expert = Path(__file__).with_name("worst_case_expert.delp").read_text()
    assert consult("", expert, "p(b)", strategy="worst-case").status == "agreed"


def test_the_final_state_is_the_papers():
    state = consult(CLIENT).steps[-1].state
    assert (state.received, state.preference_questions, state.denier_questions) == ((), (), ())
    assert [message.kind for message in state.messages][:2] == ["justification", "preference-question"]


def test_each_state_stays_as_it_was():
    steps = list(delpasp.Session(delpasp.parse(CLIENT), delpasp.parse(EXPERT), QUERY))
    pending = [(len(step.state.preference_questions), len(step.state.denier_questions)) for step in steps]
    assert pending == [(0, 0), (1, 0), (0, 1), (0, 0), (0, 0)]
    assert [(step.state.tree.mark, len(step.state.tree.graph)) for step in steps] == [("D", 2)] * 3 + [("U", 3)] * 2
    steps[0].state.client.add("strong_co(steel).")
    assert [step.state.client.query(QUERY).answer for step in steps] == ["undecided"] * 3 + ["yes"] * 2
    assert steps[0].state.client.query("strong_co(steel)").answer == "unknown"


def test_another_clause_goes_in_place_of_a_kept_one():
    outcome = consult(SANCTIONS + " #keep buy_stocks/1.")
    assert changes(outcome, "withdrawn") == {"sanctioned(acme)"}


def test_a_policy_sees_each_change_and_may_refuse():
    seen = []
    outcome = consult(CLIENT, policy=lambda change: seen.append(change) or len(seen) < 2)
    assert (rules(outcome), outcome.status, outcome.client.to_text()) == ("t1 t3 t5 t9", "rejected", CLIENT)
    assert "strong_co(steel)" in map(str, seen[-1].added)


def test_a_clause_that_clashes_for_every_value_keeps_its_variable():
    client = "day. open(P, X) <- day. ~open(P, X) <- strike(P)."
    saved = consult(client, "strike(mill). late -< strike(mill). open(P, X) <- day.", "late").client.to_text()
    assert re.search(r"#except ~open\(mill, [A-Z]\) <- strike\(mill\)", saved)
    assert delpasp.parse(saved).query("open(mill, anywhere)").answer == "yes"


def test_an_instance_that_the_expert_holds_survives_a_general_exception():
    client = "day. open(X) <- day. ~open(X) <- strike. #except ~open(bar) <- strike. #keep ~open(_)."
    saved = delpasp.parse(consult(client, "strike. late -< strike. open(bar) <- day.", "late").client.to_text())
    assert [saved.query(query).answer for query in ("late", "open(bar)", "open(gym)")] == ["yes", "yes", "no"]


def test_one_instance_is_learned_under_a_general_exception():
    outcome = consult("p(X) -< q(X). q(a). q(b). #except p(X) -< q(X).", "q(a). p(X) -< q(X).", "p(a)")
    saved = delpasp.parse(outcome.client.to_text())
    assert (saved.query("p(a)").answer, saved.query("p(b)").answer) == ("yes", "undecided")


def test_an_instance_over_a_term_that_the_client_has_never_seen():
    outcome = consult("any(X). p -< any(X).", "any(X). p -< any(X). other(k).", "p")
    assert delpasp.parse(outcome.client.to_text()).query("p").answer == "yes"


def test_an_objection_over_a_term_that_the_expert_has_never_seen():
    shared = "f. p -< f, not q. any(X). q -< any(X)."
    outcome = consult(shared + " other(k).", shared, "p")
    assert (outcome.status, changes(outcome, "withdrawn")) == ("agreed", {"q -< any(k)"})


def test_the_result_of_a_python_function_travels_as_a_fact():
    expert = delpasp.parse("n(7). lucky(X) -< n(X), odd(X), X > 3.", functions={"odd": lambda n: n % 2})
    saved = delpasp.consult(delpasp.parse(""), expert, "lucky(7)").client.to_text()
    assert "odd(7).\n" in saved
    assert delpasp.parse(saved).query("lucky(7)").answer == "yes"


def test_a_context_that_contradicts_the_expert_shows_only_its_own_side():
    with pytest.raises(delpasp.ProgramError) as refusal:
        consult("", "hidden(a). ~ok(X) <- hidden(X).", "ok(a)", context="fine. ok(a).")
    assert "ok(a)." in str(refusal.value)
    assert not any(word in str(refusal.value) for word in ("hidden", "fine", "~ok"))


def test_a_context_lasts_for_one_session_and_holds_no_directives():
    expert = delpasp.parse(EXPERT)
    assert (
        delpasp.consult(delpasp.parse(""), expert, "buy_stocks(magma)", context="has_new_product(magma).").answer
        == "yes"
    )
    assert delpasp.consult(delpasp.parse(""), expert, "buy_stocks(magma)").status == "no-opinion"
    with pytest.raises(delpasp.ProgramError, match="only facts and rules"):
        consult("", context="#criterion none.")


def test_an_error_shows_nothing_private():
    with pytest.raises(delpasp.ProgramError) as refusal:
        consult("", "pay(ann, hush). rich(X) -< pay(X, P), P > 5. #private pay/2. #disclose rich/1.", "rich(ann)")
    assert not any(word in f"{refusal.value}{refusal.value.__context__}" for word in ("hush", "pay"))


def test_the_expert_prefers_what_it_can_defend_in_the_open():
    expert = """a. b. c. s. p -< a. m -< b. p -< m. o -< c. ~p -< a, o, not m2. m2 -< s. #private s. #disclose p/0.
                #prefer p {p -< m; m -< b} > ~p {~p -< a, o, not m2; o -< c}."""
    outcome = consult("a. c. o -< c. ~p -< a, o, not m2.", expert, "p")
    assert (outcome.status, "p -< m" in changes(outcome, "added")) == ("agreed", True)


def test_evidence_takes_a_public_route_where_there_is_one():
    outcome = consult("", "s. t. u <- t. e <- s. e <- u. p -< e. #private s. #disclose p/0.", "p")
    assert changes(outcome, "added") == {"t", "u <- t", "e <- u", "p -< e"}


@pytest.mark.parametrize("expert", ["f. p -< f. #private s.", "f. p -< f. s. #private s."])
def test_a_review_about_a_private_clause_is_withheld_whether_it_is_held_or_not(expert):
    assert consult("s. ~p <- s.", expert, "p").status == "withheld"


@pytest.mark.parametrize(
    ("guard", "meant"), [("salary", "salary/2"), ("salary/3", "salary/2"), ("r9", "r1"), ("rich/0", "rich/1")]
)
def test_a_private_that_just_misses_is_refused(guard, meant):
    with pytest.raises(delpasp.ProgramError, match=f"did you mean {meant}"):
        delpasp.parse(f"salary(ann, 9). r1: rich(P) -< salary(P, _). #private {guard}.")


def test_a_private_that_matches_nothing_is_warned_of_at_loading():
    assert "hides nothing" in str(delpasp.parse("salary(ann, 9). #private slary/2.").warnings[0])


@pytest.mark.parametrize("arrow", ["-<", "<-"])
def test_a_client_keeps_its_own_secrets(arrow):
    outcome = consult(f"ill(bo). ~p {arrow} ill(bo). #private ill/1.", "f. p -< f.", "p")
    assert (outcome.status, "client cannot ask" in str(outcome)) == ("withheld", True)
    assert not any("ill" in repr(message) for step in outcome.steps for message in step.messages)
