"""The promises that go beyond one session of the paper, on policies with variables. Clients are saved and loaded."""

import pytest
from hypothesis import assume, given, settings
from policies_at_random import CASES, CONCLUDED, DATA, QUERIES, decided, facts, outdated, policy
from promises import encounter, fewer
from strategies import CHOICES

import delpasp
from delpasp.language.operators import AGGREGATES
from delpasp.session import introspection
from delpasp.session.client import agreements
from delpasp.session.disturbance import Disturbance


def reloaded(agent):
    return delpasp.parse(agent.to_text())


def holds(agent, clause):
    is_result = clause.head[0] in AGGREGATES
    return agent.finding(tuple(clause.head)).answer == "yes" if is_result else agent.program.holds(clause)


def clauses_in(agent):
    program = agent.program
    stored = [delpasp.Clause(fact) for predicate in program.predicates() for fact in predicate.stored_facts()]
    return {clause for clause in (*stored, *program.rules()) if program.holds(clause)}


@pytest.mark.parametrize("learn", ["instances", "rules", "mirror"])
@pytest.mark.parametrize("unknown_facts", ["stop", "tell", "overrule"])
@settings(max_examples=settings().max_examples // 15)
@given(CHOICES)
def test_the_six_promises(learn, unknown_facts, rng):
    current = policy(rng)
    expert, client = delpasp.parse(current.text()), delpasp.parse(before := outdated(rng, current).text())
    for query in rng.sample(QUERIES, 4):
        personal = rng.sample(["u/1", "e/2"], rng.choice((0, 0, 1)))
        try:
            outcome = delpasp.consult(
                client, expert, query, learn=learn, unknown_facts=unknown_facts, personal=personal
            )
        except delpasp.ProgramError as error:
            assert personal and "context contradicts" in str(error)
            continue
        assert (client.to_text(), expert.to_text()) == (before, current.text())
        if outcome.status != "agreed":
            assert outcome.status == "no-opinion" or (outcome.status, unknown_facts) == ("needs-context", "stop")
            assert outcome.client.to_text() == before
            continue
        state, saved = outcome.steps[-1].state, reloaded(outcome.client)
        informed = delpasp.parse(current.text() + "".join(f"{fact}.\n" for fact in state.topic.context))
        assert outcome.answer == saved.query(query).answer == informed.query(query).answer
        assert all(holds(informed, clause) for clause in clauses_in(saved) - clauses_in(client))
        lost = [clause for clause in clauses_in(client) if not saved.program.holds(clause)]
        assert set(lost) <= set(outcome.change.withdrawn)
        assert not [one for one in outcome.change.withdrawn if isinstance(one, delpasp.Clause) and holds(informed, one)]
        assert all(argument in saved.arguments(argument.claim) for argument in state.adopted)
        assert (state.received, state.messages[0].kind) == ((), "justification")


@fewer
@given(CHOICES)
def test_more_facts_never_cost_the_client_its_answer(rng):
    current = policy(rng)
    better = current._replace(facts=tuple(dict.fromkeys([*current.facts, *facts(rng, odds=0.5)])))
    assume(better.loads())
    expert, client = delpasp.parse(current.text()), delpasp.parse(better.text())
    for query in decided(expert):
        outcome = delpasp.consult(client, expert, query)
        assert reloaded(outcome.client).query(query).answer == client.query(query).answer


@fewer
@given(CHOICES)
def test_personal_facts_give_the_answer_that_all_of_them_would(rng):
    full = policy(rng)
    personal = rng.sample([*DATA, "e"], 2)
    own = [fact for fact in full.facts if fact[0] in personal]
    client = delpasp.parse("".join(f"{fact}.\n" for fact in own))
    expert = full._replace(facts=tuple(fact for fact in full.facts if fact not in own))
    assume(expert.loads())
    for query in rng.sample(QUERIES, 3):
        predicates = [f"{name}/{1 + (name == 'e')}" for name in personal]
        outcome = delpasp.consult(client, delpasp.parse(expert.text()), query, personal=predicates)
        wanted = delpasp.parse(full.text()).query(query).answer
        assert outcome.answer == wanted if wanted in ("yes", "no") else outcome.status == "no-opinion"


@pytest.mark.parametrize("learn", ["rules", "mirror"])
@fewer
@given(CHOICES)
def test_with_no_differences_the_two_answer_alike_on_any_facts(learn, rng):
    current = policy(rng)
    if rng.random() < 0.3:
        current = current._replace(
            directives=tuple(f"#except {text}".replace("X", "b") for _, text in current.rules[:1])
        )
        assume(current.loads())
    expert, client = delpasp.parse(current.text()), delpasp.parse(outdated(rng, current, same_facts=True).text())
    assume(decided(expert))
    query = rng.choice(decided(expert))
    outcome = delpasp.consult(client, expert, query, learn=learn)
    assert outcome.status == "agreed"
    if outcome.differences:
        return
    more = "".join(f"{fact}.\n" for fact in facts(rng, terms=(*CASES, "d", "f"), odds=0.5))
    try:
        both = [delpasp.parse(agent.to_text() + more) for agent in (expert, outcome.client)]
    except delpasp.ProgramError:
        both = [expert, reloaded(outcome.client)]
    for case in (*CASES, "d", "f"):
        assert both[0].query(f"{query[0]}({case})").answer == both[1].query(f"{query[0]}({case})").answer


@fewer
@given(CHOICES)
def test_no_rule_of_a_secret_predicate_travels(rng):
    current, name = policy(rng), rng.choice([*DATA, *CONCLUDED])
    expert = delpasp.parse(current.plus(f"#private {name}/1", *(f"#disclose {one}/1" for one in CONCLUDED)).text())
    secret = {name}
    for _ in CONCLUDED:
        secret |= {text.lstrip("~")[0] for _, text in current.rules if any(f"{one}(" in text for one in secret)}
    for predicate in CONCLUDED:
        outcome = delpasp.consult(delpasp.parse(""), expert, f"{predicate}(X)", learn="rules")
        whole = [rule for rule in outcome.client.program.rules() if not rule.is_ground]
        assert not {rule.head[0].lstrip("~") for rule in whole} & secret


@fewer
@given(CHOICES)
def test_all_agreements_with_one_expert_hold_together(rng):
    current = policy(rng)
    expert, client = delpasp.parse(current.text()), delpasp.parse(outdated(rng, current).text())
    queries, agreed = decided(expert), []
    rng.shuffle(queries)
    for query in queries:
        learn = rng.choice(("instances", "instances", "instances", "rules"))
        outcome = delpasp.consult(client, expert, query, unknown_facts="overrule", learn=learn)
        client = reloaded(outcome.client)
        agreed.append(query)
        assert (outcome.status, outcome.overturned, len(client.program.agreements)) == ("agreed", [], len(agreed))
        assert [client.query(one).answer for one in agreed] == [expert.query(one).answer for one in agreed]


@fewer
@given(CHOICES)
def test_by_default_no_agreement_with_one_expert_is_ever_lost(rng):
    current = policy(rng)
    expert, client = delpasp.parse(current.text()), delpasp.parse(outdated(rng, current).text())
    agreed = {}
    for query in rng.sample(decided(expert), len(decided(expert))):
        outcome = delpasp.consult(client, expert, query)
        client = reloaded(outcome.client)
        agreed |= {query: outcome.answer} if outcome.status == "agreed" else {}
        assert {one: client.query(one).answer for one in agreed} == agreed


@fewer
@given(CHOICES)
def test_a_session_with_variables_leaves_every_instance_agreed(rng):
    current, name = policy(rng), rng.choice(CONCLUDED)
    expert, client = delpasp.parse(current.text()), delpasp.parse(outdated(rng, current).text())
    learn = rng.choice(("instances", "rules", "mirror"))
    saved = reloaded(delpasp.consult(client, expert, f"{name}(X)", unknown_facts="overrule", learn=learn).client)
    assert all(saved.query(one).answer == expert.query(one).answer for one in decided(expert) if one[0] == name)


@fewer
@given(CHOICES)
def test_every_agreement_that_a_change_undoes_is_reached(rng):
    current = policy(rng)
    before = delpasp.parse(current.text())
    after = before.copy()
    for fact in rng.sample([*facts(rng, odds=1), *QUERIES], 2):
        try:
            (after.retract if fact in current.facts else after.add)(f"{fact}.")
        except delpasp.ProgramError:
            continue
    reached = agreements.reached(before, after, most=1000)
    changed = {query for query in QUERIES if before.query(query).answer != after.query(query).answer}
    assert {one for one in changed if "unknown" not in (before.query(one).answer, after.query(one).answer)} <= {
        str(delpasp.Literal(literal)) for literal in reached
    }


@pytest.mark.parametrize("maker", ["policies", "ground programs"])
@fewer
@given(CHOICES)
def test_a_line_that_is_spared_is_still_losing(maker, rng):
    if maker == "policies":
        expert = policy(rng)
        client, queries = outdated(rng, expert), QUERIES
    else:
        client, expert, *queries, _ = encounter(rng)
    spares = Disturbance.spares

    def checked(self, end, now):
        is_spared = spares(self, end, now)
        if is_spared:
            fresh = now.follow(end.line)
            while end:
                assert (fresh.mark, fresh.kind) == (end.mark, end.kind)
                fresh, end = fresh.parent, end.parent
        return is_spared

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(introspection, "_MANY_DENIERS", 1)
        patch.setattr(Disturbance, "spares", checked)
        for query in queries:
            both = delpasp.parse(client.text()), delpasp.parse(expert.text())
            assert delpasp.consult(*both, query, unknown_facts="overrule").status in ("agreed", "no-opinion")
