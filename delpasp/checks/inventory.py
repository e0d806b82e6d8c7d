"""What a program's rules ask for, what supplies it, and which columns of tables their variables stand for.

A column is followed through rules. With a table `account(name, owes)` and these two, A in the second stands for `owes`:

    debt(P, A) <- account(P, A).
    over(P) -< debt(P, A), A > 100.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from delpasp.errors import Place, printable
from delpasp.knowledge.predicate import Predicate
from delpasp.knowledge.program import Program
from delpasp.language.aggregates import Aggregate
from delpasp.language.clauses import Clause
from delpasp.language.operators import AGGREGATES, BUILT_INS, COMPUTED, EQUAL
from delpasp.language.terms import Lit, Local, Term, Var
from delpasp.limits import check_time

if TYPE_CHECKING:
    from delpasp.tables.columns import Column
    from delpasp.tables.table import Table

LISTED = 200
"""Up to this many facts of a predicate are a list that belongs to the policy, and are checked like its constants."""

SignedPredicate = tuple[str, int]
"""A name with its sign, and an arity."""


def signed(literal: Lit) -> SignedPredicate:
    return literal[0], len(literal) - 1


def is_short(predicate: Predicate) -> bool:
    return sum(block.size for block in predicate.blocks) <= LISTED


def is_variable(term: Term) -> bool:
    return type(term) in (Var, Local)


class Feed(NamedTuple):
    """A column that gives values to an argument or a variable."""

    table: Table
    column: Column

    def __str__(self) -> str:
        return f"column `{printable(self.column.name)}` of {printable(self.table.name)}"

    def place(self, position: int) -> Place:
        return Place(self.table.name, self.table.numbers[position])


Feeds = dict[Feed | None, None]
"""An ordered set, in which None stands for values that come from anywhere but a table."""


class Scope(NamedTuple):
    """The conditions that share their variables: those of a rule, or those of one aggregate in it."""

    rule: Clause
    needed: Sequence[Lit]
    absent: Sequence[Lit]
    tests: Sequence[Lit]
    aggregate: Aggregate | None = None

    @property
    def conditions(self) -> list[Lit]:
        return [*self.needed, *self.absent]


def scopes_of(rule: Clause) -> Iterator[Scope]:
    """The rule's own comes first."""
    if COMPUTED.isdisjoint([literal[0] for literal in rule.body]):
        yield Scope(rule, rule.body, rule.assumed, ())
        return
    aggregates = [Aggregate.of(literal) for literal in rule.body if literal[0] in AGGREGATES]
    parts = [(rule.body, rule.assumed, None), *((one.conditions, one.absent, one) for one in aggregates)]
    for body, absent, aggregate in parts:
        needed = [literal for literal in body if literal[0] not in COMPUTED]
        tests = [literal for literal in (*body, *absent) if literal[0] in BUILT_INS]
        yield Scope(rule, needed, [literal for literal in absent if literal[0] not in BUILT_INS], tests, aggregate)


class Inventory:
    """Each part is worked out when it is first needed, at a cost that does not grow with the tables' rows."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.tables: dict[str, list[Table]] = {}
        for name, block in program.table_blocks():
            self.tables.setdefault(name, []).extend([block.table] if block.table else [])

    def position(self, place: Place | None) -> tuple[bool, str, int, int]:
        """A sort key that follows the program's text, and then its other files."""
        return (place.file != self.program.text.source.name, *place[:3]) if place else (True, "", 0, 0)

    @cached_property
    def rules(self) -> list[Clause]:
        return list(self.program.rules())

    @cached_property
    def samples(self) -> list[Lit]:
        """One ground fact of the program's text for each predicate that has any."""
        blocks = (block for predicate in self.program.predicates() for block in predicate.blocks if not block.table)
        return [
            next(fact for fact in block.rows if len(fact) == size)
            for block in blocks
            for size in sorted(set(map(len, block.rows)))
        ]

    @cached_property
    def scopes(self) -> list[Scope]:
        return [scope for rule in self.rules for scope in scopes_of(rule)]

    @cached_property
    def heads(self) -> dict[SignedPredicate, Clause]:
        """The first rule for each predicate."""
        return {signed(rule.head): rule for rule in reversed(self.rules)}

    @cached_property
    def conditions(self) -> dict[SignedPredicate, Clause]:
        """The first rule that asks for each predicate."""
        first: dict[SignedPredicate, Clause] = {}
        for scope in self.scopes:
            for literal in scope.conditions:
                first.setdefault(signed(literal), scope.rule)
        return first

    @cached_property
    def unmet(self) -> dict[SignedPredicate, Clause]:
        """The conditions that no clause, table or function supplies."""
        return {one: rule for one, rule in self.conditions.items() if one not in self.heads and not self.has_facts(one)}

    def has_facts(self, wanted: SignedPredicate) -> bool:
        name, arity = wanted
        in_table = any(table.arity in (arity, -1) for table in self.tables.get(name, ()))
        return in_table or name in self.program.functions or any(self.stated(wanted))

    def is_input(self, wanted: SignedPredicate) -> bool:
        return (wanted[0].lstrip("~"), wanted[1]) in self.program.settings.inputs

    def stated(self, wanted: SignedPredicate) -> Iterator[Lit]:
        """The ground facts that stand in the program itself."""
        predicate = self.program.predicate(wanted[0])
        facts = (fact for block in predicate.blocks if not block.table for fact in block.rows)
        return (fact for fact in facts if len(fact) - 1 == wanted[1] and predicate.blocks_with(fact))

    def feeds(self, literal: Lit, place: int) -> Feeds:
        """What gives values to one argument, counted from 1."""
        return self._arguments.get((*signed(literal), place), {None: None})

    def meets_columns(self, scope: Scope) -> bool:
        """Whether a column can give a value to any of its conditions. An aggregate may get one from its rule."""
        return bool(scope.aggregate) or not self._fed.isdisjoint([literal[0] for literal in scope.conditions])

    @cached_property
    def _fed(self) -> set[str]:
        return {name for (name, _, _), feeds in self._arguments.items() if any(feeds)}

    def variable_feeds(self, scope: Scope, variable: Term) -> Feeds:
        return self._variable_feeds(scope, variable, self._arguments)

    def _variable_feeds(self, scope: Scope, variable: Term, arguments: dict[tuple[str, int, int], Feeds]) -> Feeds:
        outer = next(scopes_of(scope.rule)) if scope.aggregate and type(variable) is Var else scope
        same = {variable}.union(*(test[1:] for test in outer.tests if test[0] == EQUAL and variable in test[1:]))
        places = [
            (*signed(literal), place)
            for literal in (*scope.needed, *(outer.needed if outer is not scope else ()))
            for place, term in enumerate(literal)
            if is_variable(term) and term in same
        ]
        return {feed: None for place in places for feed in arguments.get(place, [None])} if places else {None: None}

    @cached_property
    def _arguments(self) -> dict[tuple[str, int, int], Feeds]:
        arguments: dict[tuple[str, int, int], Feeds] = {}
        held = [(name, table.arity) for name, tables in self.tables.items() for table in tables]
        for name, arity in dict.fromkeys([*held, *self.heads]):
            others = [None] * (name in self.program.functions or any(self.stated((name, arity))))
            for place in range(1, arity + 1):
                tables = (table for table in self.tables.get(name, ()) if table.arity == arity)
                feeds = [Feed(table, table.columns[place - 1]) for table in tables]
                arguments[name, arity, place] = dict.fromkeys([*feeds, *others])
        readers: dict[SignedPredicate, list[Scope]] = {}
        waiting = [scope for scope in self.scopes if not scope.aggregate]
        for scope in waiting:
            for literal in scope.conditions:
                readers.setdefault(signed(literal), []).append(scope)
        while waiting:
            check_time()
            grown = {}
            for scope in waiting:
                head = scope.rule.head
                for place, term in enumerate(head[1:], 1):
                    known = arguments[*signed(head), place]
                    new: Feeds = self._variable_feeds(scope, term, arguments) if is_variable(term) else {None: None}
                    if is_variable(term) and not any(term in one for one in scope.needed):
                        # In `clear(P) -< not banned(P)`, whatever is given for P is looked for in that column.
                        uses = ((*signed(one), n) for one in scope.absent for n in range(len(one)) if one[n] == term)
                        new = new | {feed: None for use in uses for feed in arguments.get(use, ())}
                    if not new.keys() <= known.keys():
                        known |= new
                        grown[signed(head)] = True
            waiting = list({id(scope): scope for one in grown for scope in readers.get(one, ())}.values())
        return arguments
