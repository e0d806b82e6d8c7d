import pytest

import delpasp
from delpasp.session.expert import Expert
from delpasp.session.messages import Review, UnknownFacts

DOCTOR = "pain(ann). take(X) -< pain(X). ~take(X) -< pain(X), allergic(X).\n"
PATIENT = "pain(ann). allergic(ann). ~take(X) -< pain(X), allergic(X).\n"


def consult(client, expert=DOCTOR, query="take(ann)", **options):
    return delpasp.consult(delpasp.parse(client), delpasp.parse(expert), query, **options)


def rules(outcome):
    return " ".join(step.rule for step in outcome.steps)


def test_by_default_the_session_stops_if_the_answer_would_change():
    outcome = consult(PATIENT)
    assert (outcome.status, outcome.answer, outcome.client.to_text()) == ("needs-context", "no", PATIENT)
    assert (rules(outcome), outcome.unknown_facts) == ("t1 t3 t11 t1", ["allergic(ann)"])
    turn = {"query": "take(ann)", "facts": ["allergic(ann)"], "without": "yes", "with": "no"}
    assert outcome.transcript["turned"] == [turn]
    assert all(words in str(outcome) for words in ("YES to NO", "allergic(ann).", "--unknown-facts tell"))


def test_telling_gives_the_answer_for_the_whole_case():
    outcome = consult(PATIENT, unknown_facts="tell")
    assert (outcome.status, outcome.answer, outcome.summary["clauses_added"]) == ("agreed", "no", 0)
    assert "take(ann) -< pain(ann)" not in outcome.client.to_text().replace("~take", "")


def test_a_fact_that_the_expert_has_excepted_can_be_told():
    assert consult(PATIENT, DOCTOR + "allergic(ann). #except allergic(ann).", unknown_facts="tell").answer == "no"


def test_the_paper_overrules():
    outcome = consult(PATIENT, unknown_facts="overrule")
    assert (outcome.answer, rules(outcome), len(outcome.change.preferences)) == ("yes", "t1 t3 t4 t2", 1)


def test_the_session_goes_on_while_the_answer_stays():
    outcome = consult(PATIENT, DOCTOR + "take(X) -< pain(X), allergic(X), urgent. urgent.")
    assert (outcome.status, outcome.answer, outcome.unknown_facts) == ("agreed", "yes", ["allergic(ann)"])


@pytest.mark.parametrize(
    ("expert", "client"),
    [
        ("f. p -< f, not x.", "x."),
        ("f. p -< f. ~p <- x.", "x. ~p <- x."),
        ("f. p -< f, not x(_).", "x(a)."),
        ("f. p -< f, N = #count{X : x(X)}, N < 2. x(a).", "x(a). x(b)."),
        ("f. e <- f. p -< e, f. ~p -< e. e <- x. d <- x. f <- x, y.", "f. e <- f. p -< e, f. ~p -< e. e <- x. x."),
    ],
)
def test_a_fact_that_would_turn_the_answer_is_neither_believed_nor_deleted(expert, client):
    informed = delpasp.parse(expert + " " + client).query("p").answer
    outcome = consult(client, expert, "p")
    assert outcome.status == ("agreed" if informed == "yes" else "needs-context")
    assert not [clause for clause in outcome.change.withdrawn if clause.is_fact]


def test_a_fact_that_only_makes_an_argument_less_specific_is_named():
    program = "f. y. m -< f. d <- m, y. d <- m, x. p -< d. z <- d. z <- y. ~p -< z."
    outcome = consult(program + " x.", program, "p")
    assert (outcome.status, outcome.steps[2].messages[-2].kind) == ("needs-context", "review")


@pytest.mark.parametrize(
    ("expert", "client", "lost"),
    [
        ("f. p -< f. z -< ~f.", "~f.", "~f"),
        ("f. m -< f. p -< m.", "m.", "m"),
        ("f. p -< f. z -< x.", "x. ~f <- x. #keep f/0.", "x"),
        ("f. p -< f. ~x <- f. z -< x.", "x. ~p <- x. #keep p/0.", "x"),
    ],
)
def test_a_fact_that_the_expert_has_a_view_on_is_not_unknown(expert, client, lost):
    outcome = consult(client, expert, "p")
    assert (outcome.unknown_facts, list(map(str, outcome.change.withdrawn))) == ([], [lost])


def test_facts_that_fit_the_expert_only_one_at_a_time_are_not_told_together():
    outcome = consult("x. y. ~p -< x, y.", "f. p -< f. ~y <- x. z -< y.", "p")
    assert (outcome.status, outcome.unknown_facts) == ("agreed", ["x"])


def test_one_new_start_serves_many_objections():
    client = "~p -< x(N). " + " ".join(f"x({n})." for n in range(30))
    outcome = consult(client, "f. a: p -< f. b: ~p -< x(N). a > b.", "p")
    assert (outcome.status, len(outcome.unknown_facts), rules(outcome).count("t11")) == ("agreed", 30, 1)


def test_an_expert_that_names_a_fact_twice_is_refused():
    class Stubborn:
        def reply(self, question):
            is_review = isinstance(question, Review)
            return UnknownFacts(("x",)) if is_review else Expert(delpasp.parse("f. p -< f.")).reply(question)

    with pytest.raises(delpasp.ExpertError, match="has been told"):
        delpasp.consult(delpasp.parse("x. ~p <- x."), Stubborn(), "p")


@pytest.mark.parametrize(("directive", "option"), [("#personal allergic/1.", ()), ("", "allergic/1")])
def test_a_patient_who_does_not_know_the_rule_tells_what_is_looked_up(directive, option):
    outcome = consult(f"allergic(ann). allergic(bo). {directive}", personal=option)
    assert (outcome.answer, rules(outcome), outcome.steps[0].told) == ("no", "t10 t1 t2", ("allergic(ann)",))
    assert "bo" not in repr(dict(outcome.transcript))


def test_personal_facts_are_followed_from_one_to_the_next():
    expert = "risk(X) -< parent(X, Y), ill(Y). risk(X) -< parent(X, Y), risk(Y)."
    client = "parent(a, b). parent(b, c). ill(c). parent(x, y). ill(y). #personal parent/2. #personal ill/1."
    outcome = consult(client, expert, "risk(a)")
    assert (outcome.answer, sorted(outcome.steps[0].told)) == ("yes", ["ill(c)", "parent(a, b)", "parent(b, c)"])


def test_the_experts_own_facts_narrow_a_goal_first():
    expert = "patient(case, ann). ok(C) -< patient(C, _). ~ok(C) -< allergic(P, S), patient(C, P)."
    outcome = consult("allergic(ann, nuts). allergic(bo, nuts). #personal allergic/2.", expert, "ok(case)")
    assert outcome.steps[0].told == ("allergic(ann, nuts)",)


@pytest.mark.parametrize("guard", ["allergic/1", "allergic(ann)"])
def test_a_private_fact_is_not_told(guard):
    outcome = consult(f"allergic(ann). #personal allergic/1. #private {guard}.")
    assert not [message for step in outcome.steps for message in step.messages[::2] if message.topic.context]


@pytest.mark.parametrize(
    "options",
    [{"personal": "allergic"}, {"personal": 3}, {"unknown_facts": "ask"}, {"learn": None}, {"expert_name": ""}],
)
def test_a_bad_option_is_refused(options):
    with pytest.raises(delpasp.ProgramError, match=r"allergic/1|choose from|empty"):
        consult("", **options)


@pytest.mark.parametrize(("text", "personal"), [("#personal alergic/1.", ()), ("", "allergic/2"), ("", "Allergic/1")])
def test_a_personal_predicate_that_just_misses_is_refused(text, personal):
    client, expert = delpasp.parse(f"allergic(ann). {text}"), delpasp.parse("take(ann).")
    with pytest.raises(delpasp.ProgramError, match="did you mean allergic/1"):
        delpasp.consult(client, expert, "take(ann)", personal=personal)


@pytest.mark.parametrize("text", ["#personal pregnant/1.", "#personal allergic/2. #input allergic/2."])
def test_a_personal_predicate_may_have_no_facts_yet(text):
    outcome = delpasp.consult(delpasp.parse(f"allergic(ann). {text}"), delpasp.parse("take(ann)."), "take(ann)")
    assert outcome.status == "agreed"
