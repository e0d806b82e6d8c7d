"""The earlier agreements that a session's changes undo."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress

from delpasp.agent import Agent
from delpasp.engine.dispute import Answer, Dispute
from delpasp.errors import ProgramError
from delpasp.language.clauses import Clause
from delpasp.language.directives import Agreed, Exemption, Prefer, Priority, Statement
from delpasp.language.terms import Lit, complement, is_ground
from delpasp.session.reach import consequences, ranging_rules, strict_premises
from delpasp.stackless import reachable

_FEW = 8
"""So many agreements are quicker to check than to rule out."""
_LITERALS_FOR_EACH = 10
"""Checking one agreement takes about as long as following a change to so many literals."""


def warrants(agent: Agent, literal: Lit) -> bool:
    return agent.finding(tuple(literal)).answer is Answer.YES


def undone(before: Agent, after: Agent) -> list[Agreed]:
    """The agreements that held in the first version of a client, and do not in the second."""
    agreements = before.program.agreements
    if not agreements or after.program is before.program:
        return []
    literals = None
    if len(agreements) > _FEW:
        with suppress(ProgramError):  # A built-in failed on a value that no query may ever give it.
            literals = reached(before, after, most=_LITERALS_FOR_EACH * len(agreements))
    suspects = (
        agreements if literals is None else dict.fromkeys(one for lit in literals for one in agreements.about(lit))
    )
    return [one for one in suspects if not warrants(after, one.literal) and warrants(before, one.literal)]


def reached(before: Agent, after: Agent, most: int) -> list[Lit] | None:
    """The literals whose answers the changes can affect, or None if that could be any, or more than so many."""
    gained, lost = after.program.changes_since(before.program)
    if any(isinstance(one, Priority) for one in (*gained, *lost)):
        return None
    disputes = [Dispute(agent.program) for agent in (after, before)]
    subjects = dict.fromkeys(_subjects([*gained, *lost]))
    if subjects and (ranging_rules(after.program) or ranging_rules(before.program)):
        return None

    def affected(literal: Lit) -> Iterator[Lit]:
        yield complement(literal)
        for dispute in disputes:
            yield from consequences(literal, dispute)
            yield from strict_premises(literal, dispute)

    found: list[Lit] = []
    for literal in reachable(subjects, affected):
        if not is_ground(literal) or (len(found) > most and literal not in subjects):
            return None
        found.append(literal)
    return found


def _subjects(statements: Iterable[Statement]) -> Iterator[Lit]:
    for statement in statements:
        if isinstance(statement, Prefer):
            yield from (tuple(statement.first.claim), tuple(statement.second.claim))
        elif isinstance(statement, Clause | Exemption):
            yield tuple((statement if isinstance(statement, Clause) else statement.clause).head)
