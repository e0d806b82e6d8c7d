"""At agreement, the client takes back what is no longer in the way, and drops the preferences that change nothing.

With the expert `x. ~y. a -< x, ~y.`, the client `y. ~x <- y.` may give up its rule to gain `x`, and then `y` to gain
`~y`. By then the rule does no harm, so it is restored.
"""

from __future__ import annotations

from contextlib import suppress

from delpasp.changes import admitted
from delpasp.errors import ProgramError
from delpasp.knowledge import editing
from delpasp.knowledge.program import Program
from delpasp.language.clauses import Clause
from delpasp.language.directives import Agreed, Prefer, Priority, Statement
from delpasp.session.client.adoption import differs_from
from delpasp.session.client.agreements import undone, warrants
from delpasp.session.client.draft import Draft
from delpasp.session.client.obstacles import obstacles
from delpasp.session.introspection import Introspection
from delpasp.session.state import State, Withdrawal


def restore(draft: Draft, already_undone: list[Agreed]) -> None:
    """Restoring one thing can clear the way for another, so this goes on until nothing more comes back."""
    remaining = list(draft.state.withdrawals)
    while back := [one for one in reversed(remaining) if _restore(draft, one, already_undone)]:
        remaining = [one for one in remaining if one not in back]
    draft.update(withdrawals=tuple(remaining))


def _restore(draft: Draft, withdrawal: Withdrawal, already_undone: list[Agreed]) -> bool:
    state, program = draft.state, draft.program
    if withdrawal.obstacle is not None and all(map(state.view.holds, withdrawal.obstacle)):
        return False
    with suppress(ProgramError):  # It would not load with what has been learned since, so it is in the way.
        view = state.view.after(admitted(program, _with(program, withdrawal)))
        if _still_agrees(state, view, withdrawal.statement) and set(already_undone).issuperset(
            undone(state.original, view.agent)
        ):
            back = [withdrawal.statement, *filter(view.agent.program.has, withdrawal.cut)]
            needless = [one for one in withdrawal.written if isinstance(one, Prefer) and program.has(one)]
            draft.edit(view.agent.program, restored=dict.fromkeys(back), needless=needless)
            return True
    return False


def _with(program: Program, withdrawal: Withdrawal) -> Program:
    program = editing.remove(program, withdrawal.written)
    program = program.changed([(one, None) for one in withdrawal.cut if isinstance(one, Clause)])

    def has_its_rules(directive: Statement) -> bool:
        return not isinstance(directive, Priority) or all(map(program.settings.rule_of, directive.parts))

    directives = [one for one in withdrawal.cut if not isinstance(one, Clause) and has_its_rules(one)]
    return editing.add(program, [(one, None) for one in directives])


def _still_agrees(state: State, view: Introspection, restored: Statement) -> bool:
    is_strict = isinstance(restored, Clause) and restored.strict
    if is_strict and (
        any(obstacles(view, (), state.adopted, ())) or not all(map(view.dispute.is_argument, state.adopted))
    ):
        return False
    if state.lines and view.losing(state.lines[0]):
        return False
    return all(warrants(view.agent, claim) for claim in state.claims.values() if claim)


def drop_needless_preferences(draft: Draft) -> None:
    """Later changes may have taken away one of its arguments, or brought the client to the same order."""
    state = draft.state
    own = state.original.program
    written = [one for one in state.settled.values() if draft.program.has(one) and not own.has(one)]
    without = state.view.after(editing.remove(draft.program, written))
    if needless := [one for one in written if not differs_from(without, one)]:
        view = state.view.after(editing.remove(draft.program, needless))
        # An argument with an unbound variable may exist only for the terms of another query.
        if len(state.claims) < 2 or all(warrants(view.agent, claim) for claim in state.claims.values() if claim):
            draft.edit(view.agent.program, needless=needless)
