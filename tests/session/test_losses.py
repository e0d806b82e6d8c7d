"""The client loses only what is still in the way at the end, and is shown all of it."""

import pytest
from hypothesis import given
from promises import clauses_of, encounter, fewer, ground_of
from strategies import programs

import delpasp

OWN_ORDER = "f. g. p -< f. ~p -< g. #prefer ~p {~p -< g} > p {p -< f}.\n"
ORDERED = "f. g. a: p -< f. b: ~p -< g. a > b."


def consult(client, expert, query, **options):
    return delpasp.consult(delpasp.parse(client), delpasp.parse(expert), query, **options)


def lost(outcome):
    return outcome.transcript["withdrawn"]


def test_the_clients_own_preference_is_a_loss():
    outcome = consult(OWN_ORDER, ORDERED, "p")
    assert (lost(outcome), outcome.summary["clauses_withdrawn"]) == (["#prefer ~p {~p -< g} > p {p -< f}"], 1)
    assert "loses:       #prefer ~p" in str(outcome)


@pytest.mark.parametrize(("keep", "policy"), [("#keep p/0.", None), ("", lambda change: not change.withdrawn)])
def test_that_loss_can_be_refused(keep, policy):
    assert consult(OWN_ORDER + keep, ORDERED, "p", policy=policy).status == "rejected"


def test_a_lifted_exception_is_shown():
    assert lost(consult("p(X) -< f. f. #except p(a) -< f.", "f. p(X) -< f.", "p(a)")) == ["#except p(a) -< f"]


def test_no_preference_is_written_that_changes_nothing():
    expert = "f. g. p -< f, g. ~p -< g."
    assert "#prefer" not in consult(expert + " #prefer ~p {~p -< g} > p {p -< f, g}.", expert, "p").client.to_text()


def test_a_clause_that_is_not_in_the_way_is_kept():
    assert lost(consult("y. ~x <- y.", "x. ~y. a -< x, ~y.", "a")) == ["y"]


def test_the_clause_that_clears_most_goes():
    client, expert = "age(a, 31). ~age(X, A) <- age(X, B), A \\= B.", "age(a, 30). ok(X) -< age(X, _)."
    outcome = consult(client, expert, "ok(a)")
    assert (lost(outcome), "#except" in outcome.client.to_text()) == (["age(a, 31)"], False)


def test_what_a_later_step_makes_harmless_is_restored_where_it_stood():
    client = "y.\n% Why.\nrule: ~x <- y.\nf. o -< f.\n"
    outcome = consult(client, "x. f. a -< x, not o. o -< f. ~o -< f, ~y. ~y.", "a")
    assert (lost(outcome), list(map(str, outcome.steps[-1].change.restored))) == (["y"], ["~x <- y"])
    assert outcome.client.to_text().startswith("% Why.\nrule: ~x <- y.\n")


@fewer
@given(programs(encounter))
def test_each_lost_clause_would_still_be_in_the_way(drawn):
    client, expert, query, _ = drawn
    outcome = consult(client.text(), expert.text(), query, unknown_facts="overrule")
    state, saved = outcome.steps[-1].state, outcome.client.to_text()
    for clause in clauses_of(client) - clauses_of(ground_of(saved)):
        restored = delpasp.parse(saved)
        try:
            restored.add(f"{clause}.")
        except delpasp.ProgramError:
            continue
        is_sound = all(argument in restored.arguments(argument.claim) for argument in state.adopted)
        assert not is_sound or restored.tree(state.justification).mark == "D"


def test_a_session_that_would_leave_a_file_that_does_not_load_is_an_error():
    client = "alarm <- temp(T), T > 40. ~alarm <- off(S), sensor(S). off(s). sensor(s)."
    with pytest.raises(delpasp.ProgramError, match="unknown"):
        consult(client, "temp(unknown).", "temp(unknown)")
