"""Giving a program a clause, and taking one away, so that the saved text says the same."""

from __future__ import annotations

from collections.abc import Iterable

from delpasp.errors import ProgramError
from delpasp.knowledge.program import Placed, Program
from delpasp.language.clauses import Clause
from delpasp.language.directives import Criteria, Exemption, Prefer, Statement
from delpasp.language.source import place_of


def add(program: Program, statements: Iterable[Placed], note: str = "") -> Program:
    """Add statements. An `#except` on a new clause is lifted, and a new `#criterion` replaces the old one."""
    added: list[Placed] = []
    cut: list[Statement] = []
    for statement, span in statements:
        if isinstance(statement, Clause):
            cut += _exceptions_on(program, statement)
            if _excepted_in_general(program, statement):
                added.append((Exemption("allow", statement), None))
            earlier = program.policy.labels.get(statement.label) if statement.label else None
            if earlier and earlier != statement and (exceptions := _exceptions_on(program, earlier)):
                # It was retracted, and stayed only for the directives that name its label.
                cut += [earlier, *exceptions]
            if not statement.label and _is_in_text(program, statement):
                continue
        elif isinstance(statement, Criteria) and not statement.lidia:
            cut += [one for one in program.policy.settings if isinstance(one, Criteria) and not one.lidia]
        added.append((statement, span))
    return program.changed(added, cut, note) if added or cut else program


def learn(program: Program, clauses: Iterable[Clause], note: str) -> Program:
    """Make the program hold the ground clauses, writing only those that it has in no form."""
    added: list[Placed] = []
    cut: list[Statement] = []
    for clause in clauses:
        cut += _exceptions_on(program, clause)
        if _excepted_in_general(program, clause):
            added.append((Exemption("allow", clause), None))
        if not program.sources(clause):
            added.append((Clause(clause.head, clause.body, clause.assumed, clause.strict), None))
    return program.changed(added, cut, note) if added or cut else program


def prefer(program: Program, preference: Prefer, note: str) -> Program:
    """Record a `#prefer` in place of any other for that pair."""
    earlier = program.preferences.between(preference.first, preference.second)
    if earlier and earlier[0].winner == preference.winner:
        return program
    return program.changed([(preference, None)], [earlier[0]] if earlier else [], note)


def withdraw(program: Program, clause: Clause, note: str = "", *, from_rows: bool = False) -> Program:
    """Stop holding a clause and its instances, and nothing else.

    A clause is cut if that is enough and nothing refers to it. Otherwise an `#except` removes it. With `from_rows`,
    a fact that came from Python rows is simply cut, since the caller decides what those hold next time.
    """
    predicate = program.predicate(clause.head[0])
    tables = [block.table for block in predicate.blocks_with(clause.head) if block.table and clause.is_fact]
    stays = program.policy.is_named(clause) or any(table.is_file or not from_rows for table in tables)
    cut: list[Statement] = [clause] if not stays and (tables or _is_in_text(program, clause)) else []
    if (allowed := Exemption("allow", clause)) in predicate.exemptions.get(clause.head, ()):
        cut.append(allowed)
    if cut:
        program = program.changed((), cut, note)
        if not clause.is_ground:
            instances = (one for group in predicate.exemptions.values() for one in group if clause.covers(one.clause))
            orphans = [one for one in instances if one.clause.is_ground and not program.sources(one.clause)]
            program = program.changed((), orphans, note) if orphans else program
    if program.holds(clause):
        program = program.changed([(Exemption("except", clause), None)], (), note)
    return program


def retract(program: Program, statements: Iterable[Placed]) -> Program:
    """Remove statements, each of which the program must have."""
    for statement, span in statements:
        if not _has(program, statement):
            raise ProgramError(f"cannot retract `{statement}`: the agent does not have it", place_of(span))
        if isinstance(statement, Clause):
            program = withdraw(program, statement, from_rows=True)
        else:
            program = program.changed((), [statement])
    return program


def _has(program: Program, statement: Statement) -> bool:
    if isinstance(statement, Clause):
        return program.holds(statement)
    if isinstance(statement, Prefer):
        known = program.preferences.between(statement.first, statement.second)
        return known is not None and known[0].winner == statement.winner
    if isinstance(statement, Exemption):
        return any(statement in known for known in program.predicate(statement.clause.head[0]).exemptions.values())
    return statement in program.policy.settings


def _is_in_text(program: Program, clause: Clause) -> bool:
    predicate = program.predicate(clause.head[0])
    if clause.is_ground_fact:
        return any(not block.table for block in predicate.blocks_with(clause.head))
    return bool(predicate.written(clause))


def _exceptions_on(program: Program, clause: Clause) -> list[Statement]:
    exemptions = program.predicate(clause.head[0]).exemptions
    if not exemptions:
        return []
    exception = Exemption("except", clause)
    return [exception] if exception in exemptions.get(clause.head if clause.is_ground else None, ()) else []


def _excepted_in_general(program: Program, clause: Clause) -> bool:
    general = program.predicate(clause.head[0]).exemptions.get(None, ())
    return any(exception.clause.covers(clause) for exception in general) and clause.is_ground
