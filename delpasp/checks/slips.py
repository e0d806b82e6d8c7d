"""Ways in which a policy and its data miss each other. Each could switch an exception off, so each is an error.

This module looks at names and arities. `mismatches` and `equal_rows` look at what the columns hold.

>>> import delpasp
>>> program = delpasp.parse("user(ann). banned(bo). ok(P) -< user(P), not baned(P).").program
>>> [error.message for error in slips(program, closed=True)]
['nothing supplies baned/1; did you mean banned? If its facts come later, declare `#input baned/1.`']
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain

from delpasp.checks.inventory import LISTED, Inventory, SignedPredicate
from delpasp.checks.uncomputed import uncomputed
from delpasp.errors import LIKENESS, DataError, ProgramError, printable
from delpasp.knowledge.program import Program
from delpasp.language.directives import Declaration
from delpasp.language.source import place_of
from delpasp.language.spelling import spell
from delpasp.language.terms import Lit, opposite


def slips(program: Program, closed: bool = False) -> Iterator[ProgramError]:
    """Every slip. Conditions must all be supplied if `closed`, or if the program has `#table` or `#input`."""
    inventory, explained = Inventory(program), set()
    for conditions, error in chain(_arities(inventory), _misspelt_tables(inventory)):
        explained.update(conditions)
        yield error
    if closed or program.settings.is_closed:
        yield from (_unsupplied(inventory, one) for one in _undeclared(inventory) if one not in explained)
        yield from (ProgramError(*notice) for notice in uncomputed(inventory))
    if inventory.tables:
        from delpasp.checks.mismatches import mismatches

        yield from mismatches(inventory)


def bears_on_slips(program: Program, fact: Lit) -> bool:
    """Whether a program that has just gained or lost a ground fact may have a new slip. Most facts are plain data."""
    blocks = program.predicate(fact[0]).blocks
    stated = sum(block.size for block in blocks if not block.table)
    is_lost_from_text = not program.predicate(fact[0]).stores(fact) and any(
        fact in b.rows for b in blocks if not b.table
    )
    if not program.has_tables or stated > LISTED + 1:
        return False
    if is_lost_from_text or stated >= LISTED or not any(block.table for block in blocks):
        return True
    from delpasp.checks.mismatches import unlike_rows

    return bool(unlike_rows(Inventory(program), fact))


def refuse_misshapen(program: Program, facts: Iterable[Lit]) -> None:
    """Refuse a new fact for a table's predicate that has not the table's arity, unless a rule can read it."""
    for fact in facts if program.has_tables else ():
        tables = [block.table for block in program.predicate(fact[0]).blocks if block.table and block.table.is_file]
        if tables and all(table.arity != len(fact) - 1 for table in tables):
            inventory = Inventory(program)
            used = {(name.lstrip("~"), arity) for name, arity in (*inventory.conditions, *inventory.heads)}
            if (fact[0].lstrip("~"), len(fact) - 1) not in used | program.settings.inputs.keys():
                headers = ", ".join(column.name for column in tables[0].columns)
                columns = f"the columns of {tables[0].name} ({headers})"
                raise DataError(
                    printable(f"no rule would read {spell(fact)}; give it an argument for each of {columns}")
                )


def unsupplied(program: Program) -> set[tuple[str, int]]:
    """The name, without its sign, and the arity of each condition that would need an `#input`."""
    return {(name.lstrip("~"), arity) for name, arity in _undeclared(Inventory(program))}


def _undeclared(inventory: Inventory) -> list[SignedPredicate]:
    return [condition for condition in inventory.unmet if not inventory.is_input(condition)]


def _arities(inventory: Inventory) -> Iterator[tuple[list[SignedPredicate], ProgramError]]:
    """A table is wrong if nothing uses its arity, or if a condition with its name gets nothing from it."""
    places = {one: rule.span for one, rule in (inventory.heads | inventory.conditions).items()}
    places = inventory.program.settings.inputs | places
    for name, tables in inventory.tables.items():
        uses = [one for one in places if one[0] in (name, opposite(name))]
        for table in (table for table in tables if table.arity >= 0):
            others = [one for one in uses if one[1] != table.arity]
            if wrong := others if others == uses else [one for one in others if one in inventory.unmet]:
                headers = f" ({', '.join(column.name for column in table.columns)})" * table.is_file
                has = f"{table.name} gives it {table.arity} column{'s' * (table.arity != 1)}{headers}"
                advice = "pick the columns that are needed, or write `_` for each of the others"
                advice = advice if table.arity > wrong[0][1] else "see that no column is missing"
                message = f"{name} has {wrong[0][1]} argument{'s' * (wrong[0][1] != 1)} here, but {has}; {advice}"
                yield wrong, DataError(printable(message), place_of(places[wrong[0]]))


def _misspelt_tables(inventory: Inventory) -> Iterator[tuple[list[SignedPredicate], ProgramError]]:
    """An `#input` does not excuse this, since the table is most likely the input that it waits for."""
    concluded = {name.lstrip("~") for name, _ in inventory.heads}
    asked = {name for name, _ in inventory.conditions}
    for name, tables in inventory.tables.items():
        is_read = name in asked or name.lstrip("~") in concluded or _is_declared(inventory, name)
        if not is_read and (meant := _nearest(name, (one for one, _ in inventory.unmet))):
            conditions = [one for one in inventory.unmet if one[0] == meant]
            unread = f"no rule reads the table {name} ({tables[0].name})"
            message = f"nothing supplies {meant}, and {unread}; make the names agree"
            yield conditions, DataError(printable(message), place_of(inventory.unmet[conditions[0]].span))


def _is_declared(inventory: Inventory, name: str) -> bool:
    return any(declared == name.lstrip("~") for declared, _ in inventory.program.settings.inputs)


def _unsupplied(inventory: Inventory, condition: SignedPredicate) -> ProgramError:
    name, arity = condition
    program = inventory.program
    if program.heads(name):
        hint = f"{name} has another number of arguments elsewhere."
    elif program.heads(opposite(name)):
        hint = f"only {opposite(name)} is supplied, and `not {opposite(name)}(...)` says that it cannot be shown."
    elif meant := _nearest(name, [*program.names(), *(declared for declared, _ in program.settings.inputs)]):
        hint = f"did you mean {meant}?"
    else:
        hint = "give it clauses, a table, or a function with --functions."
    declaration = Declaration("input", name.lstrip("~"), arity)
    message = f"nothing supplies {spell((name,))}/{arity}; {hint} If its facts come later, declare `{declaration}.`"
    return ProgramError(printable(message), place_of(inventory.unmet[condition].span))


def _nearest(name: str, names: Iterable[str]) -> str | None:
    if not (folded := {other.casefold(): other for other in names}):
        return None
    from difflib import get_close_matches

    return next((folded[close] for close in get_close_matches(name.casefold(), folded, 1, LIKENESS)), None)
