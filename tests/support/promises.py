"""The six promises of a session, checked against the naive evaluator, and makers of clients to check them on."""

from hypothesis import settings
from oracle import Ground, Oracle, Rule, argument_of, complement, rule_of
from strategies import FACTS, feuding, finished, layered, queries, signed, some, tangled

import delpasp

fewer = settings(max_examples=settings().max_examples // 3)
"""One example holds several whole sessions."""


def ground_of(text):
    """A ground program's text as the oracle reads it. Only its clauses are kept."""
    agent = delpasp.parse(text)
    program = agent.program
    facts = [delpasp.Clause(fact) for predicate in program.predicates() for fact in predicate.stored_facts()]
    rules = [rule for predicate in program.predicates() for rule in predicate.rules()]
    facts, rules = ([clause for clause in group if program.holds(clause)] for group in (facts, rules))
    strict, defeasible = (tuple(rule_of(rule) for rule in rules if rule.strict == kind) for kind in (True, False))
    return Ground(tuple(map(str, facts)), strict, defeasible)


def clauses_of(ground):
    return {*ground.facts, *(r.text("<-") for r in ground.strict), *(r.text() for r in ground.defeasible)}


def text_of(clause):
    return str(clause) if clause.is_fact else rule_of(clause).text("<-" if clause.strict else "-<")


def texts_of(statements):
    return {text_of(one) for one in statements if isinstance(one, delpasp.Clause)}


def check_promises(client_text, expert_text, query, answer, held, **options):
    """`answer` is the expert's, and `held` its ground clauses. Gives the outcome."""
    options.setdefault("unknown_facts", "overrule")
    client, expert = delpasp.parse(client_text), delpasp.parse(expert_text)
    outcome = delpasp.consult(client, expert, query, **options)
    assert (client.to_text(), expert.to_text()) == (client_text, expert_text)
    assert outcome.answer == outcome.client.query(query).answer
    assert (outcome.status == "no-opinion") == (answer not in ("yes", "no"))
    if outcome.status != "agreed":
        assert outcome.client.to_text() == client_text
        return outcome
    reloaded = delpasp.parse(outcome.client.to_text())
    assert outcome.answer == reloaded.query(query).answer == answer
    held = {*held, *outcome.steps[-1].state.topic.context}
    assert texts_of(outcome.change.added) <= held
    assert not texts_of(outcome.change.withdrawn) & held
    for argument in outcome.steps[-1].state.adopted:
        assert argument in reloaded.arguments(argument.claim)
    return outcome


def check_ground_promises(client_text, expert_text, query, answer, **options):
    """The same, and that the saved text differs from the old one by exactly what the steps report."""
    before, expert = ground_of(client_text), ground_of(expert_text)
    outcome = check_promises(client_text, expert_text, query, answer, clauses_of(expert), **options)
    if outcome.status == "agreed":
        after = ground_of(outcome.client.to_text())
        lost = clauses_of(before) - clauses_of(after)
        assert lost == texts_of(outcome.change.withdrawn)
        assert clauses_of(after) - clauses_of(before) == texts_of(outcome.change.added)
        received = [argument_of(line[-1]) for line in outcome.steps[-1].state.lines]
        if not any(side.strict or any(rule.assumed for rule in side.defeasible) for side in (before, expert)):
            assert lost == _in_the_way(received) & set(before.facts)
    return outcome


def _in_the_way(arguments):
    heads = {rule.head for rules, _ in arguments for rule in rules}
    used = {literal for rules, claim in arguments for literal in {claim}.union(*(rule.body for rule in rules))}
    return heads | set(map(complement, used))


def partly_wrong(rng, expert, plain=False):
    """A client with some of the expert's clauses, and some of its own."""
    atoms = sorted({rule.head.lstrip("~") for rule in expert.defeasible})
    share = rng.choice((0.5, 0.8, 1))

    def kept(clauses):
        return [clause for clause in clauses if rng.random() < share]

    def invented(may_assume):
        body = some(rng, [*FACTS, "y"], 0, 1, 1) | {signed(rng, atoms) for _ in range(rng.choice((0, 1, 1, 2)))}
        assumed = [signed(rng, atoms)] * (may_assume and rng.random() < 0.15)
        return Rule(signed(rng, atoms), body or frozenset("y"), frozenset(assumed))

    facts = [*dict.fromkeys([*kept(expert.facts), "y", *[signed(rng, [*atoms, "u"])] * (rng.random() < 0.4)])]
    strict = kept(expert.strict) + [invented(False) for _ in range(0 if plain else rng.choice((0, 1, 2, 3)))]
    return finished(
        rng, facts, strict, kept(expert.defeasible) + [invented(not plain) for _ in range(rng.randint(0, 4))]
    )


def sceptical(rng, expert):
    """A client that knows every objection of a feud and none of the answers, so that it asks all the way down."""
    objections = [rule for rule in expert.defeasible if rule.head[0] != "~" or "abcdefgh".index(rule.head[1]) % 2 == 0]
    return finished(rng, list(expert.facts), [], objections)


def encounter(rng):
    """(client, expert, query, the expert's answer), where the expert nearly always has an opinion worth arguing."""
    plain, kind = rng.random() < 0.3, rng.random()
    expert = feuding(rng, plain) if kind < 0.35 else layered(rng) if kind < 0.5 and not plain else tangled(rng, plain)
    oracle = Oracle(expert)
    atoms = [atom for atom in queries(oracle) if atom not in FACTS]
    decided = [atom for atom in atoms if oracle.answer(atom) != "undecided"] or atoms
    is_sceptic = kind < 0.2
    query = decided[0] if is_sceptic else signed(rng, decided)
    client = sceptical(rng, expert) if is_sceptic else partly_wrong(rng, expert, plain)
    return client, expert, query, oracle.answer(query)
