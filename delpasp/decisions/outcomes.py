"""What a row says beside its case."""

from __future__ import annotations

from typing import NamedTuple

from delpasp.engine.dispute import Answer, Dispute
from delpasp.errors import DelpError, LimitError, printable
from delpasp.explain.citations import rule_name
from delpasp.explain.crux import NO_RULE, Originals, deciding_rules
from delpasp.knowledge.program import Program
from delpasp.language.clauses import Clause
from delpasp.language.terms import Lit

ERROR = "error"


class Decision(NamedTuple):
    answer: str
    reason: str
    is_argued: bool = True
    advice: str = ""
    """If the answer turns on a tie, how to settle it."""
    failure: type[DelpError] | None = None
    before: str = ""
    """In a diff, the answer under the old policy."""


NO_ARGUMENT = Decision(str(Answer.UNDECIDED), NO_RULE, is_argued=False)


def outcome_of(dispute: Dispute, literal: Lit, answer: Answer, originals: Originals | None = None) -> Decision:
    reason, _, tie = deciding_rules(dispute, literal, answer, originals)
    advice = _advice(originals.program if originals else dispute.program, answer, *tie) if tie else ""
    return Decision(str(answer), reason, answer in (Answer.YES, Answer.NO) or dispute.is_argued(literal), advice)


def failed(error: DelpError) -> Decision:
    message = printable(error.message.partition("\n")[0])
    kind = LimitError if isinstance(error, LimitError) else DelpError
    return Decision(ERROR, f"{error.place}: {message}" if error.place else message, failure=kind)


def _advice(program: Program, answer: Answer, own: Clause, rival: Clause) -> str:
    """`own` is on the side of the case's argument."""
    is_above = program.settings.priorities.is_above
    if is_above(own, rival) or is_above(rival, own):
        if "priority" not in program.settings.criteria:
            return "their priority is unused; add `priority` to the criteria"
        return "they are ranked, but other rules in their arguments are ranked the other way round"
    if own == rival:
        return "two instances of the rule conflict; add a condition that tells them apart"
    labels = [next(iter(program.settings.labels_of(rule)), None) for rule in (own, rival)]
    first, second = (label or stand_in for label, stand_in in zip(labels, "AB", strict=True))
    missing = [
        f"{rule_name(program, r)} as {new}"
        for r, old, new in zip((own, rival), labels, (first, second), strict=True)
        if not old
    ]
    start = f"label {' and '.join(missing)}, and " if missing else ""
    if answer is Answer.UNDECIDED:
        return f"to settle it, {start}add `{first} > {second}.` or `{second} > {first}.`"
    return f"if the exception should hold, {start}add `{second} > {first}.`; if not, `{first} > {second}.`"
