"""How the client changes: it takes in what the expert sends, and then withdraws whatever stands in the way."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice

from delpasp.errors import ExpertError
from delpasp.grounding.aggregation import misfits
from delpasp.knowledge import editing
from delpasp.knowledge.guards import is_kept
from delpasp.knowledge.overlay import updated
from delpasp.language.clauses import Argument, Clause
from delpasp.language.directives import Exemption, Prefer, Statement
from delpasp.language.operators import AGGREGATES
from delpasp.language.terms import complement, has_locals
from delpasp.session.client import telling
from delpasp.session.client.draft import Draft
from delpasp.session.client.obstacles import Obstacle, obstacles
from delpasp.session.client.withdrawal import most_dispensable, withdraw, withdraw_whole
from delpasp.session.introspection import ArgumentLine, Introspection
from delpasp.session.messages import Order, Withholding
from delpasp.session.reach import meets_strict_rules
from delpasp.session.state import Withdrawal

_OBSTACLES_COUNTED = 50
"""The clause that clears the most obstacles is chosen from so many, since they are found anew after each withdrawal."""


def as_preference(attacker: Argument, point: Argument, order: Order) -> Prefer:
    first, second = (point, attacker) if order == "les" else (attacker, point)
    return Prefer(first, "=" if order == "unr" else ">", second)


def differs_from(view: Introspection, preference: Prefer) -> bool:
    """Whether the client has both arguments, and orders them otherwise."""
    return view.order(preference.first, preference.second) not in (None, preference.relation)


def adopt_preference(draft: Draft, preference: Prefer, view: Introspection) -> None:
    """The pair is settled, and a `#prefer` is written only if it is needed. `view` is right about the pair."""
    draft.update(settled=updated(draft.state.settled, {preference.pair: preference}))
    if not differs_from(view, preference):
        return
    telling.mention_grounds_of_order(draft, view, preference)
    if own := draft.program.preferences.between(preference.first, preference.second):
        draft.edit(editing.remove(draft.program, own[:1]), withdrawn=own[:1])
        draft.update(withdrawals=(*draft.state.withdrawals, Withdrawal(own[0], own[:1], (preference,))))
    if not own or differs_from(draft.state.view, preference):
        draft.edit(editing.prefer(draft.program, preference, draft.note), preferences=[preference])


def adopt(draft: Draft, arguments: Sequence[Argument], support: Iterable[Clause], line: ArgumentLine = ()) -> None:
    """Take in arguments and strict clauses. `line` ends in the argument that is received, if one is."""
    state = draft.state
    clauses = dict.fromkeys([*support, *(rule for argument in arguments for rule in reversed(argument.rules))])
    added = [clause for clause in clauses if not state.view.holds(clause)]
    telling.mention_counted_facts(draft, added)
    _learn(draft, added)
    draft.confirm(clauses)
    # An assumption with a local variable is denied by many literals, so it is listed by its name alone.
    exposed = {one[:1] if has_locals(one) else one: False for clause in clauses for one in clause.assumed}
    exposed = {one: False for one in exposed if one not in state.exposed}
    exposed |= {one: True for clause in clauses for one in (clause.head, complement(clause.head))}
    draft.update(
        lines=(*state.lines, line) if line else state.lines,
        adopted=updated(state.adopted, dict.fromkeys(arguments)),
        exposed=updated(state.exposed, exposed),
    )

    def may_spoil(clause: Clause) -> bool:
        is_exposed = clause.head in state.exposed or clause.head[:1] in state.exposed
        return clause.strict and (is_exposed or not clause.is_fact or meets_strict_rules(draft.program, clause.head))

    outline = draft.program.outline
    if outline.compares_unbound or outline.aggregates or any(map(may_spoil, added)):
        clear_obstacles(draft, draft.state.adopted, draft.state.lines)
    else:
        clear_obstacles(draft, [one for one in arguments if one not in state.adopted], [line] if line else [])


def _learn(draft: Draft, clauses: Sequence[Clause]) -> None:
    """That lifts an `#except` on one. The result of an aggregate takes the place of any that was stated before."""
    program = draft.program
    cut: list[Statement] = [one for clause in clauses if program.has(one := Exemption("except", clause))]
    for result in (clause.head for clause in clauses if clause.head[0] in AGGREGATES):
        stated = program.predicate(result[0]).stored_facts()
        cut += [Clause(one) for one in stated if one[2:] == result[2:] and one != result]
    program = editing.learn(program.changed((), cut) if cut else program, clauses, draft.note)
    draft.edit(program, added=clauses, withdrawn=cut)


def _state_results(draft: Draft, rules: Iterable[Clause]) -> bool:
    """Store the results of these rules' aggregates, which the client can no longer work out as the expert does."""
    results = [Clause(one) for rule in rules for one in rule.body if one[0] in AGGREGATES]
    if unstated := [one for one in dict.fromkeys(results) if not draft.program.holds(one)]:
        _learn(draft, unstated)
    return bool(unstated)


def clear_misfits(draft: Draft) -> None:
    """An aggregate may not rest on a defeasible rule. If one side has each, the client's own goes, as a whole."""
    while misfit := next(misfits(draft.program), None):
        if not (
            misfit.rule in draft.state.confirmed and misfit.rule.is_ground and _state_results(draft, [misfit.rule])
        ):
            suspects = [one for one in dict.fromkeys(misfit[:2]) if not draft.is_confirmed(one)]
            held, spared = draft.review(suspects) if suspects else ([], [])
            denied = [clause for clause, is_held in zip(suspects, held, strict=True) if is_held is False]
            withdraw_whole(draft, most_dispensable(draft, denied), spared)


def withdraw_denied(draft: Draft, clauses: Iterable[Clause]) -> None:
    """Withdraw one of the clauses that a correction denies, but never one that the expert itself has sent."""
    clause = most_dispensable(draft, [one for one in clauses if one not in draft.state.confirmed])
    withdraw(draft, clause)
    is_harmless = not clause.strict and draft.state.rulebook is None and draft.change.withdrawn == (clause,)
    if not is_harmless or draft.program.outline.open:
        clear_obstacles(draft, draft.state.adopted, draft.state.lines)


def clear_obstacles(draft: Draft, arguments: Collection[Argument], lines: Collection[ArgumentLine]) -> None:
    """Make Π coherent, and these arguments and lines sound. After a withdrawal, all earlier ones are checked too."""
    while True:
        clear_misfits(draft)
        changed = [one for one in (*draft.change.added, *draft.change.withdrawn) if isinstance(one, Clause)]
        found = obstacles(draft.state.view, changed, arguments, lines)
        if obstacle := next(found, None):
            clear(draft, obstacle, found)
            arguments, lines = draft.state.adopted, draft.state.lines
            continue
        lost = [argument for argument in arguments if not draft.state.view.dispute.is_argument(argument)]
        if not lost:
            return
        if _state_results(draft, (rule for argument in lost for rule in argument.rules)):
            continue
        # An unbound variable ranges only over the terms that are written, so such instances are written out.
        program = editing.add(draft.program, [(rule, None) for one in lost for rule in one.rules], draft.note)
        if program is draft.program:
            raise ExpertError("the expert sent something that is no argument, or left out its evidence")
        draft.edit(program)


def clear(draft: Draft, obstacle: Obstacle, others: Iterator[Obstacle]) -> None:
    """Withdraw one clause of an obstacle. A review tells which, if there are several or the expert may not know it."""
    denied = suspects = [clause for clause in obstacle.clauses if not draft.is_confirmed(clause)]
    spared: list[Clause] = []
    # A fact that clashes with one that the expert has sent is not unknown to it, nor is one that it has argued about.
    may_be_unknown = draft.state.topic.names_unknown and obstacle.spoils != "strict part"
    unargued = [one for one in suspects if one.is_ground_fact and not draft.state.exposed.get(one.head)]
    if may_be_unknown:
        telling.mention_counted_facts(draft, suspects)
    if len(suspects) > 1 or (may_be_unknown and any(one not in draft.state.mentioned for one in unargued)):
        held, spared = draft.review(suspects, may_be_unknown)
        denied = [clause for clause, is_held in zip(suspects, held, strict=True) if is_held is False]
        if None in held and all(is_kept(draft.program.settings, clause) for clause in denied):
            raise Withholding
    rest = {frozenset(one.clauses) for one in islice(others, _OBSTACLES_COUNTED * (len(denied) > 1))}
    clause = most_dispensable(draft, denied, list(rest - {frozenset(obstacle.clauses)}))
    withdraw(draft, clause, spared, None if obstacle.spoils == "line" else obstacle.clauses)
