"""Giving up a clause that the expert does not hold: one instance, or when rules are being learned, the whole rule."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from delpasp.errors import ExpertError
from delpasp.knowledge import editing
from delpasp.knowledge.guards import is_kept
from delpasp.knowledge.program import Program, signature
from delpasp.knowledge.whole_rules import remove_rule
from delpasp.language.clauses import Clause
from delpasp.language.directives import Exemption
from delpasp.language.operators import AGGREGATES
from delpasp.session.client.draft import Draft
from delpasp.session.rulebook import is_rule
from delpasp.session.state import Withdrawal


def most_dispensable(draft: Draft, clauses: Sequence[Clause], others: Sequence[Iterable[Clause]] = ()) -> Clause:
    """One that is not kept; then the one in most of the other obstacles; then a defeasible rule, and a fact last."""
    if not clauses:
        raise ExpertError("the expert contradicts itself: it holds every clause that stands in the way")

    def worth(clause: Clause) -> tuple[int, ...]:
        clears = sum(any(map(clause.covers, obstacle)) for obstacle in others)
        return is_kept(draft.program.settings, clause), -clears, clause.strict, clause.is_fact

    return min(clauses, key=worth)


def withdraw(
    draft: Draft, clause: Clause, spared: Sequence[Clause] = (), obstacle: Iterable[Clause] | None = None
) -> None:
    """The expert holds the `spared` instances of the clause. `obstacle` has the clauses that it is in the way with."""
    if clause in draft.change.withdrawn:
        raise ExpertError("the expert's corrections make no progress")
    others = None if obstacle is None else tuple(one for one in obstacle if one != clause)
    rules, more = _foreign_rules(draft, [clause])
    for rule in rules:
        _give_up(draft, rule, remove_rule(draft.program, rule), [*spared, *more], others)
    if not rules or draft.program.holds(clause):
        after = editing.withdraw(draft.program, clause, draft.note)
        if clause.head[0] in AGGREGATES and draft.state.view.after(after).holds(clause):
            after = editing.add(after, [(Exemption("except", clause), None)], draft.note)
        _give_up(draft, clause, after, spared, others)


def withdraw_foreign_rule(draft: Draft, instances: Iterable[Clause]) -> bool:
    """Give up one whole rule behind an objection, if rules are being learned and the expert lacks one."""
    rules, spared = _foreign_rules(draft, [one for one in instances if not draft.is_confirmed(one)])
    if rules:
        withdraw_whole(draft, most_dispensable(draft, rules), spared)
    return bool(rules)


def withdraw_whole(draft: Draft, rule: Clause, spared: Sequence[Clause]) -> None:
    _give_up(draft, rule, remove_rule(draft.program, rule), spared, None)


def _foreign_rules(draft: Draft, instances: Iterable[Clause]) -> tuple[list[Clause], list[Clause]]:
    """The rules behind some instances that may go as a whole, and the instances of those that the expert holds."""
    book, program = draft.state.rulebook, draft.program
    if book is None:
        return [], []
    sources = dict.fromkeys(rule for one in instances if is_rule(one) for rule in program.sources(one))
    own = [rule for rule in sources if not (book.covers(rule) or is_kept(program.settings, rule))]
    # The rulebook has all of the expert's rules for its predicates, so only the others need a review.
    doubtful = [rule for rule in own if signature(rule.head) not in book.rules and not draft.is_private(rule)]
    held, spared = draft.review(doubtful) if doubtful else ([], [])
    denied = [rule for rule, is_held in zip(doubtful, held, strict=True) if is_held is False]
    return [*(rule for rule in own if signature(rule.head) in book.rules), *denied], spared


def _give_up(
    draft: Draft, clause: Clause, after: Program, spared: Sequence[Clause], obstacle: tuple[Clause, ...] | None
) -> None:
    before = draft.program
    written, cut = after.changes_since(before)
    # A rule is restored as it was written, with its label.
    as_written = before.predicate(clause.head[0]).written(clause)
    undone = [*(as_written or [clause] if clause in cut else ()), *(one for one in cut if one != clause)]
    shared = () if clause.is_ground else (*spared, *draft.state.confirmed)
    remaining = [one for one in shared if one.is_ground and clause.covers(one) and before.holds(one)]
    draft.edit(editing.learn(after, remaining, draft.note), withdrawn=dict.fromkeys([clause, *cut]))
    withdrawal = Withdrawal(clause, tuple(undone), tuple(written), obstacle)
    draft.update(withdrawals=(*draft.state.withdrawals, withdrawal))
