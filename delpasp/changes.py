"""The checks that a program must pass, whether it is loaded or changed. So whatever is accepted loads again."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from delpasp.errors import ProgramError
from delpasp.grounding.assembly import checked
from delpasp.knowledge import editing
from delpasp.knowledge.guards import misplaced_secrets
from delpasp.knowledge.program import Placed, Program
from delpasp.language.clauses import Clause
from delpasp.language.directives import Agreed, Declaration, Exemption, Phrase, Prefer, Priority, Statement
from delpasp.language.terms import Lit


def slips(program: Program) -> Iterator[ProgramError]:
    """Where the rules and the tables miss each other."""
    if program.may_have_slips:
        from delpasp.checks import slips

        yield from slips.slips(program)


def edited(before: Program, placed: Sequence[Placed], gains: bool) -> tuple[Program, list[Lit] | None]:
    """The program once it gains or loses some statements, and those as literals if they are all plain facts."""
    after = editing.add(before, placed) if gains else editing.retract(before, placed)
    statements = [statement for statement, _ in placed]
    check_change(before, after, *((statements, ()) if gains else ((), statements)))
    facts = [one.head for one in statements if isinstance(one, Clause) and not one.label and one.is_ground_fact]
    if gains and after.has_tables:
        from delpasp.checks.slips import refuse_misshapen

        refuse_misshapen(after, facts)
    return after, facts if len(facts) == len(statements) else None


def admitted(before: Program, after: Program) -> Program:
    """The program that a session leads to. Raises ProgramError if it would not load."""
    gained, lost = after.changes_since(before)
    after = with_inputs_declared(after, gained)
    check_change(before, after, gained, lost)
    return after


def check_change(before: Program, after: Program, gained: Sequence[Statement], lost: Sequence[Statement]) -> None:
    """Raise the error that loading the changed program would give, looking only at what the change can reach."""
    added: list[Clause] = []
    removed: list[Clause] = []
    for statements, more, fewer in ((gained, added, removed), (lost, removed, added)):
        for one in statements:
            if isinstance(one, Clause):
                more.append(one)
            elif isinstance(one, Exemption):
                (more if one.directive == "allow" else fewer).append(one.clause)
    checked(after, added, removed)
    check_secrets(after)
    if not after.may_have_slips:
        return
    if any(_may_slip(after, one) for one in gained):
        check_slips(before, after.abridged(gained) if _are_ground(gained) else after)
    elif any(one.is_ground_fact and _may_slip(after, one) for one in removed):
        check_slips(before, with_inputs_declared(after, ()).abridged(()))


def check_secrets(program: Program) -> None:
    if program.settings.has_secrets:
        for error in misplaced_secrets(program):
            raise error


def check_slips(before: Program, after: Program) -> None:
    """A condition whose last fact was retracted earlier is no slip. Saving declares it as an input."""
    if found := list(slips(after)):
        excused = {error.message for error in slips(before)}
        for error in found:
            if error.message not in excused:
                raise error


def _are_ground(statements: Sequence[Statement]) -> bool:
    """Whether they leave the slips of the old ground rules as they were, which a new `#input` or column need not."""
    return all(one.is_ground if isinstance(one, Clause) else not isinstance(one, Declaration) for one in statements)


def _may_slip(program: Program, statement: Statement) -> bool:
    from delpasp.checks.inventory import is_short
    from delpasp.checks.slips import bears_on_slips

    if isinstance(statement, Clause) and statement.is_ground_fact:
        predicate = program.predicate(statement.head[0])
        # Rows from Python are saved as facts, so a few of them and this fact will be one list.
        is_among_rows = {block.table.is_file for block in predicate.blocks if block.table} == {False}
        if is_among_rows and is_short(predicate):
            return program.has_table_files
        return bears_on_slips(program, statement.head)
    return not isinstance(statement, Agreed | Prefer | Priority | Phrase)


def with_inputs_declared(program: Program, gained: Sequence[Statement] | None = None) -> Program:
    """With an `#input` for each condition that nothing will supply once it is saved, if it must have one.

    If `gained` is given, the conditions of its other ground rules are not all looked at.
    """
    if not program.settings.is_closed:
        return program
    from delpasp.checks.slips import unsupplied

    emptied = {
        name.removeprefix("~")
        for name, block in (program.table_blocks() if gained is None else ())
        if block.table and not block.table.is_file and not any(program.predicate(name).stored_facts())
    }
    wanted = unsupplied(program if gained is None else program.abridged(gained))
    wanted |= {one for one in program.mentioned if one[0] in emptied} if emptied else set()
    return editing.add(program, [(Declaration("input", name, arity), None) for name, arity in sorted(wanted)])
