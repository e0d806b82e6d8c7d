"""The expert's replies that go beyond one dispute: its goals, its rules, and its answers to many queries."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import suppress

from delpasp.engine.dispute import Answer, Dispute, criterion_name
from delpasp.errors import ProgramError
from delpasp.knowledge.outline import literals_read
from delpasp.knowledge.program import signature
from delpasp.knowledge.secrets import Signature, predicates_of, spell_signature
from delpasp.language.clauses import Clause
from delpasp.language.directives import Exemption, Statement, write
from delpasp.language.spelling import spell
from delpasp.language.terms import Lit, Var, complement
from delpasp.session.contents import read_claim
from delpasp.session.expert.sitting import Sitting
from delpasp.session.messages import ANSWERS_AT_ONCE, Answers, AnswersQuestion, ExpertRules, Goals, QuestionError
from delpasp.session.reach import goals_of
from delpasp.session.rulebook import is_rule, priorities_among

_LONGEST_PAGE = 50_000
"""So many answers that are known already make a reply of about a megabyte."""


def goals(sitting: Sitting, personal: Collection[Signature]) -> Goals:
    """They are found without a look at any secret predicate, since which are reached would tell what it holds."""
    secrets, dispute = sitting.secrets, sitting.dispute
    if sitting.is_disclosed:
        dispute = Dispute(sitting.with_context(secrets.without(frozenset(secrets.reasons))), None, sitting.query[1:])
    found = goals_of(sitting.query, sitting.program, dispute, lambda one: signature(one) in personal, secrets.is_secret)

    def shown(goal: Lit) -> Lit:
        return goal[0], *(term if sitting.are_open([("", term)]) else Var("_#") for term in goal[1:])

    return Goals(tuple(dict.fromkeys(spell(shown(goal)) for goal in found if signature(goal) in personal)))


def rules(sitting: Sitting) -> ExpertRules:
    """All that can bear on the query's predicate, for it or against it, less the secret predicates."""
    program, secrets = sitting.own, sitting.secrets
    bearing = secrets.influences.bearing_on(signature(sitting.query))
    predicates = dict.fromkeys(one for one in bearing if one not in secrets.reasons)
    stored = list(predicates_of(program, predicates))
    found = dict.fromkeys(rule for _, one in stored for rule in one.rules() if signature(rule.head) in predicates)
    sent = sorted(found, key=lambda rule: (rule.span is None, rule.span.start if rule.span else 0))
    positions = {rule: n for n, rule in enumerate(sent)}
    exemptions = [one for _, some in stored for one in some.exemptions if signature(one.clause.head) in predicates]
    phrases = (one for name, _ in stored for one in program.phrases(name) if signature(one.literal) in predicates)
    directives: list[Statement] = [*(one for one in exemptions if is_rule(one.clause)), *phrases]
    return ExpertRules(
        tuple(map(spell_signature, predicates)),
        tuple(write(_labelled(rule, program.settings.labels_of(rule))) for rule in sent),
        tuple((positions[higher], positions[lower]) for higher, lower in priorities_among(program.settings, sent)),
        tuple(dict.fromkeys(map(write, directives))),
        tuple(map(criterion_name, sitting.agent.criteria)),
        tuple(_unsent(sitting, predicates, exemptions, sent)),
        program.settings.agent_name,
    )


def _labelled(rule: Clause, labels: tuple[str, ...]) -> Clause:
    return Clause(rule.head, rule.body, rule.assumed, rule.strict, labels[0] if labels else None)


def _unsent(
    sitting: Sitting, predicates: Collection[Signature], exemptions: list[Exemption], sent: list[Clause]
) -> Iterator[str]:
    """These are only counted, as they speak of single cases, which the client has not asked about."""
    program = sitting.own
    if sitting.is_disclosed:
        yield "the expert keeps its rules for secret predicates to itself"
    if count := sum(signature(one.first.claim) in predicates for one in program.preferences):
        yield f"the expert has {count:,} #prefer about these predicates"
    if count := sum(not is_rule(one.clause) for one in set(exemptions)):
        yield f"the expert has {count:,} #except on facts of these predicates"
    if not all(isinstance(criterion, str) for criterion in sitting.agent.criteria):
        yield "the expert compares arguments by a criterion of its own"
    for predicate in dict.fromkeys(signature(one) for rule in sent for one in literals_read(rule.literals)):
        if predicate[0] in program.functions:
            yield f"the expert computes {spell_signature(predicate)} in Python"


def answers(sitting: Sitting, question: AnswersQuestion) -> Answers:
    literals, rest = list(map(read_claim, question.literals)), None
    if question.start < 0 or any(signature(literal) != signature(sitting.query) for literal in literals):
        raise QuestionError("answers are given only about the query's own predicate")
    listed = list(zip(literals, sitting.agent.findings(literals), strict=True)) or sitting.instances
    warranted: list[str] = []
    effort = 0
    for position in range(0 if literals else question.start, len(listed)):
        if not literals and (effort >= ANSWERS_AT_ONCE or len(warranted) >= _LONGEST_PAGE):
            rest = position
            break
        literal, finding = listed[position]
        effort += finding is None
        with suppress(ProgramError):  # A case on which a built-in fails has no answer, and the others still do.
            if (answer := (finding or sitting.agent.finding(literal)).answer) in (Answer.YES, Answer.NO):
                warranted.append(spell(literal if answer is Answer.YES else complement(literal)))
    return Answers(tuple(warranted), rest)
