"""Giving a program a clause, and taking one away, so that the saved text says the same."""

from __future__ import annotations

from collections.abc import Iterable

from delpasp.errors import ProgramError
from delpasp.knowledge.includes import names_a_file
from delpasp.knowledge.predicate import Predicate
from delpasp.knowledge.program import Placed, Program
from delpasp.language.clauses import Clause
from delpasp.language.directives import (
    AgentName,
    Agreed,
    CriterionDirective,
    Drop,
    Exemption,
    Include,
    Prefer,
    Statement,
    TableDirective,
)
from delpasp.language.source import place_of
from delpasp.language.terms import Lit


def add(program: Program, statements: Iterable[Placed], note: str = "") -> Program:
    """Add statements. An `#except` on a new clause is lifted, and a `#criterion` or `#agent` replaces the old one."""
    added: list[Placed] = []
    cut: list[Statement] = []
    for statement, span in statements:
        if isinstance(statement, Clause):
            predicate = program.predicate(statement.head[0])
            if predicate.exemptions:
                cut += _exceptions_on(program, statement)
                added += _shields(program, statement)
            earlier = program.settings.labels.get(statement.label) if statement.label else None
            if earlier and earlier != statement and (exceptions := _exceptions_on(program, earlier)):
                # It was retracted, and stayed only for the directives that name its label.
                cut += [earlier, *exceptions]
            if not statement.label and _is_in_text(predicate, statement):
                continue
        elif isinstance(statement, Include | TableDirective | Drop):
            raise names_a_file(statement, span)
        elif program.has(statement):
            continue
        elif isinstance(statement, CriterionDirective) and not statement.lidia:
            cut += [one for one in program.settings.of_kind(CriterionDirective) if not one.lidia]
        elif isinstance(statement, AgentName):
            cut += program.settings.of_kind(AgentName)
        added.append((statement, span))
    return program.changed(added, cut, note) if added or cut else program


def learn(program: Program, clauses: Iterable[Clause], note: str) -> Program:
    """Make the program hold the ground clauses, writing only those that it has in no form."""
    added: list[Placed] = []
    cut: list[Statement] = []
    for clause in clauses:
        cut += _exceptions_on(program, clause)
        added += _shields(program, clause)
        if not program.sources(clause):
            added.append((Clause(clause.head, clause.body, clause.assumed, clause.strict), None))
    return program.changed(added, cut, note) if added or cut else program


def prefer(program: Program, preference: Prefer, note: str) -> Program:
    """Record a `#prefer` in place of any other for that pair."""
    earlier = program.preferences.between(preference.first, preference.second)
    if earlier and earlier[0].winner == preference.winner:
        return program
    return program.changed([(preference, None)], [earlier[0]] if earlier else [], note)


def agree(program: Program, literal: Lit, expert: str, note: str = "") -> Program:
    """Record an agreement, in place of one with the same expert on the complement."""
    agreed = Agreed(tuple(literal), expert)
    if program.has(agreed):
        return program
    return program.changed(
        [(agreed, None)], [one for one in program.agreements.about(literal) if one.expert == expert], note
    )


def remove(program: Program, directives: Iterable[Statement]) -> Program:
    """Cut those of the directives that the program has."""
    cut = list(filter(program.has, directives))
    return program.changed((), cut) if cut else program


def withdraw(program: Program, clause: Clause, note: str = "", *, from_rows: bool = False) -> Program:
    """Stop holding a clause and its instances, and nothing else.

    A clause is cut if that is enough and nothing refers to it. Otherwise an `#except` removes it. With `from_rows`,
    a fact that came from Python rows is simply cut, since the caller decides what those hold next time.
    """
    predicate = program.predicate(clause.head[0])
    tables = [block.table for block in predicate.blocks_with(clause.head) if block.table and clause.is_fact]
    stays = program.settings.is_named(clause) or any(table.is_file or not from_rows for table in tables)
    cut: list[Statement] = [clause] if not stays and (tables or _is_in_text(predicate, clause)) else []
    if predicate.exemptions and (allowed := Exemption("allow", clause)) in predicate.exemptions:
        cut.append(allowed)
    if cut:
        program = program.changed((), cut, note)
        if not clause.is_ground:
            instances = (one for one in predicate.exemptions if clause.covers(one.clause))
            orphans = [one for one in instances if one.clause.is_ground and not program.sources(one.clause)]
            program = program.changed((), orphans, note) if orphans else program
    if program.holds(clause):
        program = program.changed([(Exemption("except", clause), None)], (), note)
    return program


def retract(program: Program, statements: Iterable[Placed]) -> Program:
    """Remove statements, each of which the program must have."""
    for statement, span in statements:
        if isinstance(statement, Include | TableDirective | Drop):
            message = f"cannot retract `{statement}`: files are read at loading; edit the program and load it again"
            raise ProgramError(message, place_of(span))
        if not program.has(statement):
            raise ProgramError(f"cannot retract `{statement}`: the agent does not have it", place_of(span))
        if isinstance(statement, Clause):
            program = withdraw(program, statement, from_rows=True)
        else:
            program = program.changed((), [statement])
    return program


def _is_in_text(predicate: Predicate, clause: Clause) -> bool:
    if clause.is_ground_fact:
        blocks = predicate.blocks_with(clause.head)
        return bool(blocks) and not all(block.table for block in blocks)
    return bool(predicate.written(clause))


def _exceptions_on(program: Program, clause: Clause) -> list[Statement]:
    exemptions = program.predicate(clause.head[0]).exemptions
    return [exception] if exemptions and (exception := Exemption("except", clause)) in exemptions else []


def _shields(program: Program, clause: Clause) -> list[Placed]:
    """The `#allow` that the clause needs, if an `#except` with variables covers it."""
    predicate, allowed = program.predicate(clause.head[0]), Exemption("allow", clause)
    is_needed = predicate.general_exception_to(clause) and clause.is_ground and allowed not in predicate.exemptions
    return [(allowed, None)] if is_needed else []
