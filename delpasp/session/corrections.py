"""The expert's replies where the two sides hold different clauses: reviews and corrections."""

from __future__ import annotations

from collections.abc import Iterable

from delpasp.language.clauses import Argument, Clause
from delpasp.language.terms import BUILT_INS
from delpasp.session import obstacles
from delpasp.session.messages import (
    Attack,
    Case,
    Clauses,
    Correction,
    Holdings,
    Withheld,
    read_argument,
    read_clause,
    texts,
)
from delpasp.session.moves import Board


def review(board: Board, asked: Clauses) -> Holdings:
    program = board.dispute.program
    clauses = list(map(read_clause, asked))
    held = tuple(program.holds(clause) if board.is_public(clause) else None for clause in clauses)
    general = [clause for clause, holds in zip(clauses, held, strict=True) if holds is False and not clause.is_ground]
    spared = (one for clause in general for one in _written_instances(board, clause))
    return Holdings(held, texts(one for one in spared if board.is_public(one) and program.holds(one)))


def _written_instances(board: Board, clause: Clause) -> Iterable[Clause]:
    predicate = board.dispute.program.predicate(clause.head[0])
    stored = map(Clause, predicate.stored_facts()) if clause.is_fact else predicate.rules()
    return (one for one in stored if one.is_ground and clause.covers(one))


def of_attack(board: Board, attacker: Argument, attack: Attack) -> Correction | Withheld | None:
    """A correction if the expert cannot build the point, or sees no disagreement there."""
    point = read_argument(attack.point)
    if board.dispute.find(point) is None:
        return unbuildable(board, attack.point)
    if obstacles.disagreement(board.dispute.cone, attacker.claim, point.claim) is None:
        return _denial(board, attack.disagreement) or foreign(board, attack.disagreement)
    return None


def unbuildable(board: Board, case: Case) -> Correction | Withheld:
    """Name the argument's clauses that the expert does not hold, or else show why it is incoherent or not minimal."""
    asked = case.rules + case.support
    if denial := _denial(board, asked):
        return denial
    dispute, argument = board.dispute, read_argument(case)
    if obstacles.incoherence(dispute.cone, [argument]) is not None:
        return lesson(obstacles.incoherence(dispute.cone, [argument], board.public))
    if obstacles.redundancy(dispute, argument) is not None:
        return lesson(obstacles.redundancy(dispute, argument, board.public))
    return foreign(board, asked)


def lesson(missing: list[Clause] | None) -> Correction | Withheld:
    return Withheld() if missing is None else Correction(missing=texts(missing))


def foreign(board: Board, asked: Clauses) -> Correction | Withheld:
    """Unbound variables range over the expert's own terms, so a clause about any other term is no instance for it."""
    clauses = list(map(read_clause, asked))
    if not all(map(board.is_public, clauses)):
        return Withheld()
    known = board.dispute.cone.grounder.universe()

    def is_foreign(clause: Clause) -> bool:
        return any(term not in known for lit in clause.literals if lit[0] not in BUILT_INS for term in lit[1:])

    return Correction(denied=texts(filter(is_foreign, clauses)))


def _denial(board: Board, asked: Clauses) -> Correction | None:
    holds = board.dispute.program.holds
    denied = [clause for clause in map(read_clause, asked) if board.is_public(clause) and not holds(clause)]
    return Correction(denied=texts(denied)) if denied else None
