import pytest

import delpasp
from delpasp.session.expert import Expert
from delpasp.session.messages import ExpertRules, RulesQuestion

FACTS = "income(a, 10). income(b, 25). income(c, 50). backed(a).\n"
POLICY = """base: lend(P) -< income(P, _).
low: ~lend(P) -< income(P, I), I < 20.
surety: lend(P) -< income(P, _), backed(P).
surety > low. low > base.
unrelated(P) -< backed(P).
#phrase lend(P) "we lend to {P}".
#agent "head office".
"""
OUTDATED = "base: lend(P) -< income(P, _).\nlow: ~lend(P) -< income(P, I), I < 30.\nlow > base.\n"
CASES = ["lend(a)", "lend(b)", "lend(c)"]


def consult(client, expert=FACTS + POLICY, query="lend(c)", **options):
    return delpasp.consult(delpasp.parse(client), delpasp.parse(expert), query, **options)


def answers(outcome):
    return [delpasp.parse(outcome.client.to_text()).query(case).answer for case in CASES]


def test_rules_come_with_their_exceptions_labels_priorities_and_phrases():
    outcome = consult(FACTS, learn="rules")
    saved = outcome.client.to_text()
    assert (answers(outcome), outcome.differences) == (["yes"] * 3, [])
    assert all(one in saved for one in ("low: ~lend(P)", "surety > low.", "#phrase lend(P)", 'from "head office"'))
    assert "unrelated" not in str(outcome)


def test_facts_travel_only_as_an_argument_needs_them():
    assert {str(one) for one in consult("", learn="rules").change.added if one.is_fact} == {"income(c, 50)"}


def test_a_rule_that_is_not_in_the_way_stays_and_is_listed():
    outcome = consult(FACTS + OUTDATED, learn="rules")
    assert (answers(outcome)[1], outcome.client.to_text().count("base:")) == ("no", 1)
    assert "low_2: ~lend(P) -< income(P, I), I < 20." in outcome.client.to_text()
    assert outcome.differences[0] == "the client has low: ~lend(P) -< income(P, I), I < 30."


def test_a_rule_that_is_in_the_way_goes_as_a_whole():
    outcome = consult(FACTS + OUTDATED, query="lend(b)", learn="rules")
    assert (answers(outcome), outcome.differences) == (["yes"] * 3, [])
    assert not any(word in outcome.client.to_text() for word in ("30", "#prefer", "#except"))


def test_a_mirror_drops_every_other_rule_for_those_predicates():
    outcome = consult(FACTS + OUTDATED + "local(P) -< backed(P).\n", learn="mirror")
    saved = outcome.client.to_text()
    assert (answers(outcome), outcome.differences, "local(P)" in saved) == (["yes"] * 3, [], True)
    assert "low: ~lend(P) -< income(P, I), I < 20." in saved


def test_a_mirror_clears_away_what_earlier_sessions_patched():
    patched = consult(FACTS + OUTDATED, query="lend(b)").client.to_text()
    assert ("#prefer" in patched, consult(patched, learn="mirror").differences) == (True, [])


def test_a_second_mirror_changes_nothing():
    saved = consult(FACTS + OUTDATED, learn="mirror").client.to_text()
    assert consult(saved, learn="mirror").client.to_text() == saved


@pytest.mark.parametrize("learn", ["rules", "mirror"])
def test_the_experts_priorities_replace_the_clients(learn):
    outcome = consult(FACTS + POLICY.replace("surety > low.", "low > surety."), learn=learn)
    assert (answers(outcome)[0], list(map(str, outcome.change.withdrawn))) == ("yes", ["low > surety"])


def test_a_priority_that_the_expert_lacks_is_listed_or_dropped():
    client, expert = "f. a: p -< f. b: ~p -< g. b > a.", "f. a: p -< f. b: ~p -< g."
    assert consult(client, expert, "p", learn="rules").differences == ["the client has b > a."]
    assert consult(client, expert, "p", learn="mirror").differences == []


def test_instances_that_a_new_rule_covers_are_cut_and_are_no_loss():
    outcome = consult(consult(FACTS).client.to_text(), learn="rules")
    assert ("lend(c) -<" in outcome.client.to_text(), outcome.change.withdrawn) == (False, ())


def test_keep_and_the_policy_bind_it():
    outcome = consult(FACTS + OUTDATED + "#keep low.", learn="mirror")
    assert ("I < 30" in outcome.client.to_text(), "I < 30" in outcome.differences[0]) == (True, True)
    refused = consult(FACTS + OUTDATED, learn="mirror", policy=lambda change: not change.withdrawn)
    assert (refused.status, refused.client.to_text()) == ("rejected", FACTS + OUTDATED)


@pytest.mark.parametrize(
    ("client", "expert", "listed"),
    [
        ("#criterion none.", "", "the client compares by none, and the expert by priority, specificity"),
        (
            "",
            "g. ~p(X) -< g, h(X). #prefer p(b) {p(b) -< f(b)} > ~p(b) {~p(b) -< g, h(b)}.",
            "the expert has 1 #prefer",
        ),
        ("p(X) -< f(X).", "#except p(b) -< f(b).", "the expert has #except p(b) -< f(b)."),
        ("p(X) -< f(X). #except p(b) -< f(b).", "", "the client has #except p(b) -< f(b)."),
        ("~z <- p(b).", "", "the client has ~z <- p(b)."),
        ("", "p(X) -< Y > 3, f(X).", "a variable ranges over each side's own terms"),
    ],
)
def test_what_can_still_differ(client, expert, listed):
    (difference,) = consult(client, "f(a). p(X) -< f(X). " + expert, "p(a)", learn="rules").differences
    assert difference.startswith(listed)


def test_a_python_function_is_a_difference():
    expert = delpasp.parse("n(7). lucky(X) -< n(X), odd(X).", functions={"odd": lambda n: n % 2})
    outcome = delpasp.consult(delpasp.parse(""), expert, "lucky(7)", learn="rules")
    assert (outcome.answer, outcome.differences) == ("yes", ["the expert computes odd/1 in Python"])


def test_a_new_strict_rule_costs_the_client_none_of_its_facts():
    outcome = consult("banned(z). ok(z).", "f(a). ok(X) -< f(X). ~ok(X) <- banned(X).", "ok(a)", learn="rules")
    saved = delpasp.parse(outcome.client.to_text())
    assert [saved.query(one).answer for one in ("banned(z)", "ok(z)", "ok(a)")] == ["yes"] * 3
    assert outcome.differences == ["the client has #except ~ok(z) <- banned(z)."]


def test_without_an_opinion_no_rule_is_kept():
    outcome = consult(OUTDATED, query="lend(z)", learn="mirror")
    assert (outcome.status, outcome.client.to_text(), outcome.differences) == ("no-opinion", OUTDATED, None)


@pytest.mark.parametrize(
    "forged",
    [
        {"rules": ('#include "other.delp".',)},
        {"rules": ("q(X) -< f(X).",)},
        {"rules": ("p(a).",)},
        {"directives": ('#table f(a) from "data.csv".',)},
        {"directives": ('#trust "me" > "all".',)},
        {"priorities": ((0, 0),)},
        {"priorities": ((0, 5),)},
    ],
)
def test_a_message_of_rules_can_hold_nothing_else(forged):
    class Forger:
        def reply(self, question):
            if not isinstance(question, RulesQuestion):
                return Expert(delpasp.parse("p(a).")).reply(question)
            fields = {"rules": ("p(X) -< f(X).",), "priorities": (), "directives": ()} | forged
            return ExpertRules(("p/1",), criteria=(), **fields)

    with pytest.raises(delpasp.ExpertError, match="not valid"):
        delpasp.consult(delpasp.parse(""), Forger(), "p(a)", learn="rules")


@pytest.mark.parametrize("query", ["lend(P)", "~lend(P)", CASES])
def test_many_cases_skip_those_that_agree(query):
    outcome = consult(FACTS + OUTDATED, query=query)
    assert (outcome.status, outcome.answer, answers(outcome), outcome.skipped) == ("agreed", None, ["yes"] * 3, 1)
    assert ([case.lstrip("~") for case in outcome.cases], len(outcome.client.program.agreements)) == (CASES[:2], 2)


def test_many_cases_share_one_comment():
    assert consult("", "p(a). p(b). p(c).", "p(X)").client.to_text().count("% Learned") == 1


def test_a_thousand_cases_leave_a_file_that_can_be_read():
    facts = {"income": [(f"p{n}", n % 60) for n in range(1000)]}
    client, expert = (delpasp.parse(text, facts=facts) for text in (OUTDATED, POLICY))
    outcome = delpasp.consult(client, expert, "lend(P)", learn="rules")
    assert list(outcome.client.answers("lend(P)")) == list(expert.answers("lend(P)"))
    assert len(outcome.client.to_text(tables=False).splitlines()) < 15


def test_rules_are_learned_from_an_expert_that_has_no_cases():
    outcome = consult(FACTS + OUTDATED, POLICY, "lend(P)", learn="mirror")
    assert (outcome.status, answers(outcome), outcome.differences) == ("agreed", ["yes"] * 3, [])


def test_a_case_that_fails_leaves_the_others_agreed():
    outcome = consult("~p(b). #keep p/1.", "p(a). p(b). p(c).", "p(X)")
    assert (outcome.status, outcome.has_agreement) == ("rejected", True)
    assert [outcome.client.query(f"p({case})").answer for case in "abc"] == ["yes", "no", "yes"]


def test_a_case_that_a_later_one_turns_is_consulted_about_after_all():
    outcome = consult(
        "u. p(a) -< u. ~p(a) -< u, p(b).", "u. w. p(a) -< u. p(b) -< w.", "p(X)", unknown_facts="overrule"
    )
    assert (list(outcome.cases), outcome.client.query("p(a)").answer) == (["p(b)", "p(a)"], "yes")


def test_each_case_has_its_own_personal_facts():
    outcome = consult("ill(b). #personal ill/1.", "f(a). f(b). p(X) -< f(X). ~p(X) -< f(X), ill(X).", "p(X)")
    assert [outcome.client.query(case).answer for case in ("p(a)", "p(b)")] == ["yes", "no"]


def test_a_long_list_of_instances_comes_in_pages():
    both = delpasp.parse("p(X) -< f(X).", facts={"f": [(n,) for n in range(2500)]})
    outcome = delpasp.consult(both, both, "p(X)")
    assert (outcome.skipped, outcome.summary["questions"]) == (2500, 3)


def test_a_mirror_leaves_a_kept_rule_its_priority_over_a_rule_that_the_expert_lacks():
    client = "f(a). g(b). h(b). old: p(X) -< g(X). own: ~p(X) -< h(X). own > old. spare: p(X) -< i(X). #keep own."
    outcome = consult(client, "f(a). p(X) -< f(X).", "p(a)", learn="mirror")
    assert (outcome.status, outcome.client.query("p(b)").answer) == ("agreed", "no")
    assert outcome.differences == ["the client has old: p(X) -< g(X).", "the client has own: ~p(X) -< h(X)."]
