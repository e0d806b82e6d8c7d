"""The facts that come with a request for a decision, as JSON rows.

A fact that just misses the rules would switch an exception off, so each slip is refused. Take this policy, whose
table of banned people has numbers in it:

    enter(P) -< guest(P, full), not banned(P).

`P` makes the first argument of `guest` *meet* the argument of `banned`, and the second meets `full`. A row
`["17", "Full"]` then has two slips: `"17"` is text where numbers are met, and `Full` differs from `full` in case.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from delpasp.checks.inventory import Inventory, Scope, is_variable
from delpasp.errors import printable
from delpasp.knowledge.program import Program, signature
from delpasp.language import dates
from delpasp.language.constants import FIGURES, looks_like
from delpasp.language.operators import EQUAL, IN, UNEQUAL
from delpasp.language.spelling import spell
from delpasp.language.terms import Lit, Term, Var
from delpasp.session.expert import QuestionError
from delpasp.tables.python_values import to_term

_SAMPLE = 1000
"""So many facts show what kind of values a predicate has, and are all that a list such as of banned people has."""

Slot = tuple[str, int, int]
"""A predicate's name without its sign, its arity, and the number of one argument."""


def _kind(term: Term) -> str:
    if not isinstance(term, str):
        return "lists" if isinstance(term, tuple) else "numbers"
    if term in ("true", "false"):
        return "true or false"
    if dates.kind(term):
        return "dates or times, as in 2024-06-30T09:30"
    return "digits as text" if re.fullmatch(FIGURES, term) else looks_like(term) or "words"


_MISTAKEN_FOR = {
    "numbers": ("digits as text", "an amount"),
    "digits as text": ("numbers",),
    "dates or times, as in 2024-06-30T09:30": ("a date or a time", "numbers"),
    "true or false": ("words", "numbers", "digits as text"),
}


class _ValuesMet:
    """The values that some arguments meet in the policy."""

    def __init__(self, terms: Iterable[Term]) -> None:
        self._terms = dict.fromkeys(terms)
        self._kinds = set(map(_kind, self._terms))
        self._folded = {term.strip().casefold(): term for term in self._terms if isinstance(term, str)}

    def slip(self, term: Term) -> str | None:
        if term in self._terms:
            return None
        if isinstance(term, str) and (near := self._folded.get(term.strip().casefold())):
            return f"does not match {spell(near)}, as case and spaces count"
        if (kind := _kind(term)) not in self._kinds:
            for meant, mistakes in _MISTAKEN_FOR.items():
                if meant in self._kinds and kind in mistakes:
                    return f"can never match, as the policy has {meant} there"
        return None


class CaseFacts:
    """Reads rows for a program. Its refusals quote that program, so give it only what clients may see."""

    def __init__(self, program: Program) -> None:
        inventory = Inventory(program)
        totals = (scope for scope in inventory.scopes if scope.aggregate and scope.aggregate.name in ("#count", "#sum"))
        self._counted = {literal[0] for scope in totals for literal in scope.needed}
        self._arities: dict[str, list[int]] = {}
        tables = {(name.lstrip("~"), one.arity): one for name, some in inventory.tables.items() for one in some}
        for name, arity in sorted({*program.mentioned, *program.settings.inputs, *tables}):
            if name not in program.functions and not name.startswith("#"):
                self._arities.setdefault(name, []).append(arity)
        self._tables = {name: table for (name, _), table in tables.items() if table.is_file}
        self._met = _meetings(inventory)

    def read(self, facts: Mapping[str, Sequence[Any]]) -> list[Lit]:
        """As in a table, a row with a null or an empty text gives no fact."""
        found: dict[Lit, int] = {}
        for name, rows in facts.items():
            if name.removeprefix("~") not in self._arities:
                raise QuestionError(f"no rule reads `{printable(name[:80])}`{self._suggestion(name)}")
            for number, row in enumerate(rows, 1):
                try:
                    fact = self._fact(name, row, number)
                    if fact and found.setdefault(fact, number) != number and name in self._counted:
                        raise ValueError(f"it equals row {found[fact]}, so a count or a sum would take the two as one")
                except (ValueError, ArithmeticError) as error:
                    raise QuestionError(f"row {number} of {name}: {printable(str(error)[:300])}") from None
        return list(found)

    def _suggestion(self, name: str) -> str:
        from difflib import get_close_matches

        return "".join(f"; did you mean {close}?" for close in get_close_matches(name[:80], self._arities, 1))

    def _fact(self, name: str, row: Any, number: int) -> Lit | None:
        word = name.removeprefix("~")
        values = self._in_order(word, row, number) if isinstance(row, dict) else row if isinstance(row, list) else [row]
        if len(values) not in self._arities[word]:
            raise ValueError(f"it has {len(values)} values, but the policy uses {self._arities[word][0]}")
        terms = list(map(to_term, values))
        if None in terms or "" in terms:
            return None
        if slip := self.slip((name, *terms)):
            raise ValueError(slip)
        return name, *terms

    def slip(self, literal: Lit) -> str | None:
        """Why a constant of a fact or a query would miss the policy, if one would."""
        for place, term in enumerate(literal[1:], 1):
            met = None if is_variable(term) else self._met.get((*signature(literal), place))
            if met and (slip := met.slip(term)):
                return f"{spell(term)} {slip}"
        return None

    def _in_order(self, word: str, row: dict[str, Any], number: int) -> list[Any]:
        """An object's values, by the headers of the predicate's table. Its rows are numbered on from the table's."""
        if not (table := self._tables.get(word)):
            raise ValueError("only a table has names for its columns; give the row as a list")
        row = {"#row": (table.numbers[-1] if table.numbers else 0) + number} | row
        for column in table.columns:
            if column.name not in row:
                raise ValueError(f"it has no `{column.name}`; give null for an empty cell")
        return [row[column.name] for column in table.columns]


def _meetings(inventory: Inventory) -> dict[Slot, _ValuesMet]:
    """Arguments that share a variable meet the same values: the constants and the facts that stand in any of them."""
    from networkx.utils import UnionFind

    linked: Any = UnionFind()
    standing = list(_sampled_facts(inventory.program))
    for scope in inventory.scopes:
        spots: list[tuple[Any, Term]] = [
            ((*signature(literal), place), term)
            for literal in (scope.rule.head, *scope.conditions)
            for place, term in enumerate(literal[1:], 1)
        ]
        for name, *sides in scope.tests:
            for one, other in (sides, sides[::-1]) if name in (EQUAL, UNEQUAL, IN) else ():
                terms = other[1:] if name == IN and isinstance(other, tuple) else [other]
                spots += [(_named(one, scope), term) for term in terms if is_variable(one)]
        for spot, term in spots:
            if type(term) is Var or (is_variable(term) and scope.aggregate):
                linked.union(spot, _named(term, scope))
            elif not is_variable(term) and not isinstance(term, tuple):
                standing.append((spot, term))
    groups: dict[object, list[Term]] = {}
    for spot, term in standing:
        groups.setdefault(linked[spot], []).append(term)
    met = {leader: _ValuesMet(terms) for leader, terms in groups.items()}
    return {spot: met[linked[spot]] for spot in linked if linked[spot] in met}


def _named(variable: Term, scope: Scope) -> object:
    """A variable belongs to its rule, or if it is local to its aggregate."""
    return id(scope.rule if type(variable) is Var else scope), variable


def _sampled_facts(program: Program) -> Iterator[tuple[Slot, Term]]:
    for name in program.names():
        for block in program.predicate(name).blocks:
            facts: Iterable[Lit] = block.rows
            if table := block.table:  # Going through its rows would first make all of them.
                facts = ((name, *(column.cell(n) for column in table.columns)) for n in range(len(table.numbers)))
            for fact in islice(facts, _SAMPLE):
                yield from (((*signature(fact), n), term) for n, term in enumerate(fact) if n and term is not None)
