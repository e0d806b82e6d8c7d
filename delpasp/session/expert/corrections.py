"""The expert's replies where the two sides hold different clauses: unknown facts, reviews and corrections."""

from __future__ import annotations

from collections.abc import Iterable

from delpasp.engine.dispute import Clash, Dispute
from delpasp.knowledge import editing
from delpasp.knowledge.outline import literals_read
from delpasp.knowledge.program import terms_in
from delpasp.language.clauses import Argument, Clause
from delpasp.language.operators import AGGREGATES
from delpasp.session.contents import read_argument, read_clause, texts
from delpasp.session.expert.sitting import Sitting
from delpasp.session.messages import Attack, Case, Clauses, Correction, Holdings, Withholding
from delpasp.session.reach import is_read


def unknown_facts(sitting: Sitting, clauses: Iterable[Clause]) -> list[Clause]:
    """The facts that its rules read, that it has no argument for or against, and that fit its Π, all together."""
    unknown, program = [], sitting.program
    for fact in clauses:
        name = fact.head[0]
        if not fact.is_ground_fact or name in AGGREGATES or name.removeprefix("~") in program.functions:
            continue
        if not sitting.secrets.may_show(fact) or program.holds(fact) or not is_read(program, fact.head):
            continue
        if sitting.secrets.is_secret(fact.head):  # It can join no context, and whether it is argued is a secret.
            raise Withholding
        if not sitting.dispute.is_argued(fact.head):
            larger = editing.add(program, [(fact, None)])
            if not any(Dispute.for_any_query(larger).contradictions([fact])):
                unknown.append(fact)
                program = larger
    return unknown


def review(sitting: Sitting, clauses: list[Clause]) -> Holdings:
    held = tuple(sitting.holds(clause) if sitting.may_show(clause) else None for clause in clauses)
    general = [clause for clause, holds in zip(clauses, held, strict=True) if holds is False and not clause.is_ground]
    spared = (one for clause in general for one in _written_instances(sitting, clause))
    return Holdings(held, texts(one for one in spared if sitting.may_show(one) and sitting.holds(one)))


def _written_instances(sitting: Sitting, clause: Clause) -> Iterable[Clause]:
    predicate = sitting.program.predicate(clause.head[0])
    stored = map(Clause, predicate.stored_facts()) if clause.is_fact else predicate.rules()
    return (one for one in stored if one.is_ground and clause.covers(one))


def of_attack(sitting: Sitting, attacker: Argument, attack: Attack) -> Correction | None:
    """A correction if the expert cannot build the point, or sees no disagreement there."""
    point = read_argument(attack.point)
    if not sitting.builds(point):
        return unbuildable(sitting, attack.point)
    if sitting.dispute.disagreement(attacker.claim, point.claim, sitting.usable) is None:
        return denial(sitting, attack.disagreement) or foreign(sitting, attack.disagreement)
    return None


def unbuildable(sitting: Sitting, case: Case) -> Correction:
    """Name the argument's clauses that the expert does not hold, or else show why it is incoherent or not minimal."""
    asked = case.rules + case.support
    if denied := denial(sitting, asked):
        return denied
    dispute, argument = sitting.dispute, read_argument(case)
    if sitting.needs_private(argument):
        raise Withholding
    if dispute.incoherence([argument]):
        return missing(dispute.incoherence([argument], sitting.usable))
    if dispute.redundancy(argument) is not None:
        return missing(dispute.redundancy(argument, sitting.usable))
    return foreign(sitting, asked)


def missing(found: Clash | list[Clause] | None) -> Correction:
    """The strict clauses that the client lacks. There are None if they would have to include a private one."""
    if found is None:
        raise Withholding
    return Correction(missing=texts(found.clauses if isinstance(found, Clash) else found))


def foreign(sitting: Sitting, asked: Clauses) -> Correction:
    """Unbound variables range over the expert's own terms, so a clause about any other term is no instance for it."""

    def is_foreign(clause: Clause) -> bool:
        return any(term not in sitting.open_terms for term in terms_in(literals_read(clause.literals)))

    denied = texts(filter(is_foreign, map(read_clause, asked)))
    if sitting.is_disclosed and not denied:
        raise Withholding
    return Correction(denied=denied)


def denial(sitting: Sitting, asked: Clauses) -> Correction | None:
    denied = [clause for clause in map(read_clause, asked) if not sitting.holds(clause)]
    return Correction(denied=texts(denied)) if denied else None
