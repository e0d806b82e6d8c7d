"""Every form of the language works in a session, and nothing in a message names a file."""

import pytest

import delpasp

SUM = "pay(C) -< claim(C), T = #sum{A, E : cost(C, E, A)}, T > 500.\n"
COSTS = "claim(c). cost(c, hotel, 400). cost(c, meal, 200).\n"


def saved(client, expert, query, **options):
    outcome = delpasp.consult(delpasp.parse(client), delpasp.parse(expert), query, **options)
    assert outcome.status == "agreed"
    reloaded = delpasp.parse(outcome.client.to_text())
    assert reloaded.query(query).answer == outcome.answer
    return reloaded


@pytest.mark.parametrize("client", ["owes(jon, bar).", "f. owes(jon, bar) -< f. owes(jon, gym) -< f."])
def test_any_instance_denies_an_assumption_with_a_local_variable(client):
    expert = "guest(jon). leaves(X) -< guest(X), not owes(X, _)."
    assert "not owes(jon, _)" in saved(client, expert, "leaves(jon)", unknown_facts="overrule").to_text()


def test_the_result_of_an_aggregate_travels_as_a_fact():
    text = saved("", COSTS + SUM, "pay(c)").to_text()
    assert ("\n600 = #sum{" in text, "hotel" in text) == (True, False)


def test_a_result_that_the_client_can_work_out_is_not_stored():
    client = saved(COSTS, COSTS + SUM, "pay(c)")
    client.retract("cost(c, meal, 200).")
    assert client.query("pay(c)").answer == "undecided"


def test_a_new_result_replaces_the_old():
    client = saved(saved("", COSTS + SUM, "pay(c)").to_text(), COSTS + SUM + "cost(c, taxi, 50).", "pay(c)")
    assert ("\n600 = " in client.to_text(), "\n650 = " in client.to_text()) == (False, True)


def test_an_objection_that_rests_on_another_result_is_overruled():
    shared = "f. p -< f, not q. q -< N = #count{X : d(X)}, N > 1. d(a)."
    assert saved(shared + " d(b).", shared, "p", unknown_facts="overrule").query("d(b)").answer == "yes"


@pytest.mark.parametrize("learn", ["instances", "rules"])
@pytest.mark.parametrize(
    ("client", "expert"),
    [
        ("big <- N = #count{X : d(X)}, N > 1.", "f. d(a) -< f. p -< d(a)."),
        ("f. d(b) -< f.", "d(a). p -< 1 = #count{X : d(X)}."),
    ],
)
def test_no_aggregate_comes_to_rest_on_a_defeasible_rule(client, expert, learn):
    assert saved(client, expert, "p", learn=learn).query("p").answer == "yes"


@pytest.mark.parametrize("learn", ["instances", "rules"])
def test_dates_booleans_and_new_characters(learn):
    expert = """flown(c, 2024-06-30T09:30). filed(c, 2024-08-01). off(c, True). name(c, "\U0001fae9 é").
    pay(C) -< flown(C, D), filed(C, F), F < add_months(D, 36), off(C, true), name(C, _), month(F) in [7, 8]."""
    assert saved("", expert, "pay(c)", learn=learn).query("off(c, TRUE)").answer == "yes"


def test_a_case_is_learned_though_another_row_differs_from_it_only_in_capitals():
    client = delpasp.parse("", facts={"who": [("ann",), ("Ann",)]})
    assert delpasp.consult(client, delpasp.parse("who(ann). ok(X) -< who(X)."), "ok(ann)").answer == "yes"


@pytest.fixture
def branch(tmp_path):
    (tmp_path / "rules.delp").write_text("old: ~pay(C) -< amount(C, A), A < 900.\n")
    (tmp_path / "data.csv").write_text("id,sum\nc,600\nd,100\n")
    (tmp_path / "branch.delp").write_text('#include "rules.delp".\n#table amount(id, sum) from "data.csv".\n')
    return tmp_path / "branch.delp"


@pytest.mark.parametrize("learn", ["instances", "rules", "mirror"])
def test_a_client_with_includes_and_tables_is_saved_and_loads(branch, learn):
    expert = delpasp.parse("amount(c, 600). pay(C) -< amount(C, A), A > 500, not waived(C).")
    included = (branch.parent / "rules.delp").read_text()
    delpasp.consult(delpasp.load(branch), expert, "pay(c)", learn=learn).client.save(branch)
    assert (delpasp.load(branch).query("pay(c)").answer, (branch.parent / "rules.delp").read_text()) == (
        "yes",
        included,
    )


def test_such_an_agent_can_be_the_expert_the_context_or_the_description(branch):
    agent, empty = delpasp.load(branch), delpasp.parse("")
    assert "#table" not in delpasp.consult(empty, agent, "pay(d)", learn="rules").client.to_text()
    assert delpasp.consult(empty, empty, "pay(d)", context=agent).answer == "no"
    assert delpasp.consult(empty, agent, "pay(d)", known=agent).answer == "no"


@pytest.mark.parametrize("option", ["context", "known"])
@pytest.mark.parametrize("directive", ['#include "{}/rules.delp".', '#table amount(id, sum) from "{}/data.csv".'])
def test_a_message_names_no_file(branch, option, directive):
    with pytest.raises(delpasp.ProgramError, match=r"only facts and rules|only a program in a file"):
        delpasp.consult(delpasp.parse(""), delpasp.parse("p."), "p", **{option: directive.format(branch.parent)})
