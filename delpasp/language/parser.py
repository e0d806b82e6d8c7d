"""The grammar of statements.

>>> parse_clause("flies(X) ⤙ not hurt(X), bird(X)")
flies(X) -< bird(X), not hurt(X)
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from typing import NoReturn, TypeVar

from delpasp.errors import DelpSyntaxError, ProgramError
from delpasp.language import advice
from delpasp.language.clauses import Argument, Clause
from delpasp.language.directive_parser import DirectiveParser
from delpasp.language.directives import LIDIA_CRITERIA, CriterionDirective, Drop, Guard, Priority, Statement
from delpasp.language.source import Source, Span
from delpasp.language.terms import Lit
from delpasp.language.tokens import is_name

T = TypeVar("T")


class Parser(DirectiveParser):
    """Reads statements. After a failure `label` is still known, and `lacks_dot` says that the next starts here."""

    def __init__(self, span: Span, functions: Collection[str] = ()) -> None:
        super().__init__(span)
        self.functions = functions
        self.lacks_dot = False

    def statement(self) -> Sequence[Statement]:
        """What the text says up to the next dot: nothing for `true.`, and a priority for each pair of `a, b > c.`"""
        if self.at:
            self.span = self.span._replace(start=self.offsets(self.at)[0])
            self.label, self.lacks_dot, self._blanks = None, False, 0
        statements = self._statement()
        if not self.take("."):
            self._fail_at_end(statements[-1] if statements else None)
        return statements

    def _statement(self) -> Sequence[Statement]:
        first, second = self.tokens[self.at : self.at + 2]
        if first[:1] != "#" and self.at_aggregate_fact():
            return [self.clause()]
        if self.take("#drop"):
            if second == "#drop":
                self.fail("a #drop cannot be dropped; write the statement again instead")
            return [Drop(statement) for statement in self._statement()]
        if first[:1] == "#" and len(first) > 1:
            return self.directive()
        if second == ">" or (second == "," and self._at_tiers()):
            return [Priority(*pair) for pair in self.tiers(lambda: self.name("a label"))]
        if second == ":" and "." not in first:
            self.label = self.name("a label", "start it with a letter, as in `r1:`")
            self.at += 1
        elif first == "true" and second not in ("(", "<-", "-<"):
            self.at += 1
            return []
        elif first == "use_criterion" or self._at_lidia_directive():
            self.take(":-")
            return self.listed(self._lidia_criterion)
        elif first == "has_priority":
            return [self._has_priority()]
        elif first == "is_a_built_in":
            self._declared_built_in()
            return []
        elif first == "(" and re.search(r"(?:[0-9]\)|\)(?:::?|@)[0-9.]+)\.$", "".join(self.tokens[-8:])):
            self.fail(advice.WEIGHTS)
        elif first == ".":
            self.fail("this dot ends no statement; remove it")
        self._refuse_weight()
        return [self.clause()]

    def _at_tiers(self) -> bool:
        at = self.at + 1
        while self.tokens[at] == "," and self.tokens[at + 1]:
            at += 2
        return self.tokens[at] == ">"

    def _at_lidia_directive(self) -> bool:
        return self.tokens[self.at] == ":-" and self.tokens[self.at + 1] in ("comparison_on", "use_criterion")

    def _fail_at_end(self, statement: Statement | None) -> NoReturn:
        self._refuse_weight()
        token = self.tokens[self.at]
        if token and token != "~" and not is_name(token.removeprefix("#")) and not self._at_lidia_directive():
            if isinstance(statement, Clause) and token in ("-<", "<-"):
                self.fail(advice.COMMA_FOR_DOT)
            self.unexpected("the dot that ends the statement", _hint(statement, token))
        self.lacks_dot = True
        place = self.span.source.place(self.offsets(self.at - 1)[1])
        if token and self.span.source.place(self.offsets(self.at)[0]).line == place.line:
            has_body = isinstance(statement, Clause) and not statement.is_fact
            other = "a comma" if has_body else "an arrow"
            raise DelpSyntaxError(f"a dot or {other} is missing here; add it", place)
        raise DelpSyntaxError("a dot is missing here; end every statement with one", place)

    def _lidia_criterion(self) -> CriterionDirective:
        if not self.take("comparison_on"):
            self.expect("use_criterion", "comparison_on(NAME)", "other Prolog goals are not run")
        self.expect("(")
        name = self.criterion(LIDIA_CRITERIA)
        self.expect(")")
        return CriterionDirective((name,), lidia=True)

    def _has_priority(self) -> Priority:
        self.at += 1
        rules = []
        for opener in "(,":
            self.expect(opener)
            self.expect("(", "a rule in brackets, as in has_priority((a -< b), (~a -< c))")
            rules.append(self.clause())
            self.expect(")")
        self.expect(")")
        return Priority(*rules)

    def _declared_built_in(self) -> None:
        self.at += 1
        self.expect("(")
        start = self.at
        if self.relation_ahead():
            self.built_in()
        elif (name := self.literal()[0]) not in self.functions:
            self.fail(
                f"`{name}` is no built-in; register a Python function for it with functions=", start, ProgramError
            )
        self.expect(")")


def _hint(statement: Statement | None, token: str) -> str:
    """The likely slip, when a token follows what looks like a whole statement."""
    if isinstance(statement, Guard) and token == ",":
        return f"give each one a #{statement.directive} of its own"
    if token in (")", "]", "}"):
        return "this bracket closes nothing"
    if not isinstance(statement, Clause) or not statement.is_fact:
        return ""
    if token == ",":
        return "a fact ends with a dot, and a rule has one head"
    if token in ("<", ">=", ">"):
        return f"{advice.ARROWS}; a priority is written between labels, as in `r1 > r2.`"
    if token == "-" and len(statement.head) == 1 and statement.head[0].lstrip("~")[0].isupper():
        return f"a name may hold a hyphen only if it starts in lower case; {advice.ARROWS}"
    return advice.ARROWS if token in ("-", "=", "=<", ":", "→", "⇐", "≺") else ""


def _parse_one(text: str, name: str, read: Callable[[Parser], T]) -> T:
    source = Source(text, name)
    parser = Parser(Span(source, 0, len(source.text)))
    value = read(parser)
    _ = parser.take(".") or parser.take("?")
    if parser.tokens[parser.at]:
        parser.unexpected("the end", "give one at a time" if parser.tokens[parser.at] == "," else "")
    return value


def parse_literal(text: str, name: str = "<query>") -> Lit:
    """One literal, which may end in a dot or a question mark."""
    return _parse_one(text, name, Parser.literal)


def parse_clause(text: str, name: str = "<clause>") -> Clause:
    return _parse_one(text, name, Parser.clause)


def parse_argument(text: str, name: str = "<argument>") -> Argument:
    return _parse_one(text, name, Parser.argument)
