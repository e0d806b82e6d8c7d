"""The part of the grammar that reads the directives which start with `#`."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from itertools import pairwise, product
from typing import TypeVar

from delpasp.errors import LimitError, ProgramError
from delpasp.language import advice
from delpasp.language.clause_parser import ClauseParser
from delpasp.language.directives import (
    COLUMN_TYPES,
    CRITERIA,
    PLACEHOLDER,
    AgentName,
    Agreed,
    CriterionDirective,
    Declaration,
    Directive,
    Exemption,
    Guard,
    Include,
    Phrase,
    Prefer,
    TableColumn,
    TableDirective,
    Trust,
)
from delpasp.language.terms import is_ground, variables
from delpasp.language.tokens import DIGITS

T = TypeVar("T")

MAX_PAIRS = 250_000
"""The most pairs that one statement of tiers may rank. Each is kept by itself, and this many take about a second."""
_NAMES = (
    "include table input phrase criterion prefer except allow drop keep private disclose personal agent agreed trust"
)


class DirectiveParser(ClauseParser):
    def directive(self) -> Sequence[Directive]:
        """What the directive says. One that lists several things gives a directive for each."""
        name = self.tokens[self.at][1:]
        self.at += 1
        match name:
            case "include":
                return self.listed(lambda: Include(self._text('a file in quotes, as in #include "rules.delp"')))
            case "table":
                return [self._table()]
            case "input" | "disclose" | "personal":
                return self.listed(lambda: self._declaration(name))
            case "phrase":
                return [self._phrase()]
            case "criterion":
                return [CriterionDirective(tuple(self.listed(lambda: self.criterion(CRITERIA))))]
            case "prefer":
                return [self._prefer()]
            case "except" | "allow":
                return [self._exemption(name)]
            case "keep" | "private":
                return [self._guard(name)]
            case "agent":
                return [AgentName(self._expert())]
            case "agreed":
                return [self._agreed()]
            case "trust":
                return [Trust(*pair) for pair in self.tiers(self._expert)]
        self.fail(f"there is no #{advice.shown(name)}; use one of #{', #'.join(_NAMES.split())}", self.at - 1)

    def listed(self, read: Callable[[], T]) -> list[T]:
        items = [read()]
        while self.take(","):
            items.append(read())
        return items

    def tiers(self, read: Callable[[], str]) -> list[tuple[str, str]]:
        """The pairs that `a, b > c, d > e` ranks: each member of a tier with each member of the next."""
        start, tiers = self.at, [self.listed(read)]
        while len(tiers) < 2 or self.tokens[self.at] == ">":
            self.expect(">")
            tiers.append(self.listed(read))
        if sum(len(higher) * len(lower) for higher, lower in pairwise(tiers)) > MAX_PAIRS:
            self.fail(f"these tiers rank more than {MAX_PAIRS:,} pairs, which is the limit", start, LimitError)
        return [pair for higher, lower in pairwise(tiers) for pair in product(higher, lower)]

    def criterion(self, known: Collection[str]) -> str:
        name = self.name("the name of a criterion")
        if name not in known:
            message = f"there is no criterion `{advice.shown(name)}`; choose from {', '.join(known)}"
            self.fail(message, self.at - 1, ProgramError)
        return name

    def _text(self, wanted: str) -> str:
        """Quoted text that is not empty, exactly as it is written."""
        if self.tokens[self.at][:1] not in ('"', "'") or self.tokens[self.at] in ('""', "''"):
            self.unexpected(wanted)
        return self.quoted()

    def _word_or_text(self, wanted: str) -> str:
        return self._text(wanted) if self.tokens[self.at][:1] in "\"'" else self.name(wanted, advice.QUOTE_IT)

    def _expert(self) -> str:
        return self._word_or_text('a name, such as "head office"')

    def _arity(self) -> int:
        arity = self.term()
        if not isinstance(arity, int) or arity < 0:
            self.fail("expected the number of arguments, as in owns/2", self.at - 1)
        return arity

    def _declaration(self, directive: str) -> Declaration:
        name = self.predicate().lstrip("~")
        self.expect("/", f"the number of arguments, as in #{directive} {advice.shown(name)}/1")
        return Declaration(directive, name, self._arity())

    def _guard(self, directive: str) -> Guard:
        target = self.literal()
        if len(target) > 1 or not self.take("/"):
            return Guard(directive, target)
        return Guard(directive, (target[0].lstrip("~"),), self._arity())

    def _prefer(self) -> Prefer:
        first = self.argument()
        relation = ">" if self.take(">") else "="
        if relation == "=":
            self.expect("=", "`>` or `=`")
        return Prefer(first, relation, self.argument())

    def _exemption(self, directive: str) -> Exemption:
        start, clause = self.at, self.clause()
        if directive == "allow" and not clause.is_ground:
            self.fail("#allow takes one ground clause; put constants in place of its variables", start)
        return Exemption(directive, clause)

    def _agreed(self) -> Agreed:
        start, literal = self.at, self.literal()
        if not is_ground(literal):
            self.fail("#agreed takes one ground literal; put constants in place of its variables", start)
        self.expect("by", 'the expert, as in `by "head office"`')
        return Agreed(literal, self._expert())

    def _phrase(self) -> Phrase:
        literal = self.literal()
        text = self._text('the words in quotes, as in #phrase owns(P, T) "{P} owns {T}"')
        known = {variable.name for variable in variables(literal)}
        for name in re.findall(PLACEHOLDER, text):
            if name and name not in known:
                self.fail(f"{{{advice.shown(name)}}} is not a variable of this literal; correct its name", self.at - 1)
        return Phrase(literal, text)

    def _table(self) -> TableDirective:
        name, columns = self.predicate(), []
        if self.take("("):
            columns = self.listed(self._column)
            self.expect(")", "`,` or `)`", 'quote a header that is more than one word, as in "Date filed"')
        self.expect("from", 'the table, as in `from "claims.csv"`')
        return TableDirective(name, tuple(columns), self._text('a file in quotes, as in "claims.csv"'))

    def _column(self) -> TableColumn:
        if self.take("#row"):
            return TableColumn(None)
        if (header := self.tokens[self.at])[:1] in DIGITS:
            self.at += 1
        else:
            header = self._word_or_text('a header, such as amount or "Date filed", or #row')
        if not self.take(":"):
            return TableColumn(header)
        kind = self.tokens[self.at]
        if kind not in COLUMN_TYPES:
            self.unexpected('a type: text, number, number(","), boolean, date or date("%d/%m/%Y")')
        self.at += 1
        if kind not in ("number", "date") or not self.take("("):
            return TableColumn(header, kind)
        written = self._text('a format in quotes, as in number(",") or date("%d/%m/%Y")')
        if kind == "number" and written not in (",", "."):
            self.fail('a number\'s format is its decimal mark; write number(",") or number(".")', self.at - 1)
        self.expect(")")
        return TableColumn(header, kind, written)
