"""The grammar of statements.

>>> parse_clause("flies(X) ⤙ not hurt(X), bird(X)")
flies(X) -< bird(X), not hurt(X)
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import NoReturn, TypeVar

from delpasp.errors import DelpSyntaxError, ProgramError
from delpasp.language.clauses import Argument, Clause
from delpasp.language.directives import (
    CRITERIA,
    LIDIA_CRITERIA,
    Criteria,
    Exemption,
    Guard,
    Prefer,
    Priority,
    Statement,
)
from delpasp.language.source import Source, Span
from delpasp.language.term_parser import WEIGHTS, TermParser
from delpasp.language.terms import Lit, is_ground
from delpasp.language.tokens import is_name

T = TypeVar("T")


class Parser(TermParser):
    """Reads one statement. After a failure, `resume` is where the next may start, and `label` is still known."""

    def __init__(self, span: Span, functions: Collection[str] = ()) -> None:
        super().__init__(span)
        self.functions = functions
        self.resume = span.end
        self.label: str | None = None

    def statement(self) -> Statement | None:
        """The statement, or None for one that says nothing, such as `true.`"""
        statement = self._statement()
        if not self.take("."):
            self._fail_at_end()
        return statement

    def _statement(self) -> Statement | None:
        first, second = self.tokens[:2]
        if first[:1] == "#" and len(first) > 1:
            self.at += 1
            return self._directive(first[1:])
        if first == "true" and second in (".", ""):
            self.at += 1
            return None
        if first == ":-" and second in ("comparison_on", "use_criterion"):
            self.at += 1
            return self._lidia_criterion()
        if first == "use_criterion":
            return self._lidia_criterion()
        if first == "has_priority":
            return self._has_priority()
        if first == "is_a_built_in":
            self._declared_built_in()
            return None
        if second == ">":
            higher = self.name("a label")
            self.at += 1
            return Priority(higher, self.name("a label"))
        if second == "::" or first == "[":
            self.fail(WEIGHTS)
        if second == ":":
            self.label = self.name("a label")
            self.at += 1
        return self.clause()

    def _fail_at_end(self) -> NoReturn:
        token = self.tokens[self.at]
        if token == "[" or (token in (":", "{") and self.tokens[self.at + 1][:1].isdigit()):
            self.fail(WEIGHTS)
        if token and token != "~" and not is_name(token.removeprefix("#")):
            self.unexpected("the dot that ends the statement")
        self.resume = self.offsets(self.at)[0]
        place = self.span.source.place(self.offsets(self.at - 1)[1])
        same_line = token and self.span.source.place(self.resume).line == place.line
        raise DelpSyntaxError(f"a dot {'or a comma ' if same_line else ''}is missing here; add it", place)

    def clause(self) -> Clause:
        head = self.literal()
        strict = not self.take("-<")
        body: list[Lit] = []
        assumed: list[Lit] = []
        if (not strict and self.tokens[self.at] not in (".", ";", "}", ")", "")) or self.take("<-"):
            while True:
                self._condition(strict, body, assumed)
                if not self.take(","):
                    break
        return Clause(head, tuple(body), tuple(assumed), strict, self.label, self.span)

    def _condition(self, strict: bool, body: list[Lit], assumed: list[Lit]) -> None:
        if self.take("not"):
            if strict:
                self.fail("`not` is for defeasible rules; write the rule with `-<`, or use `~`", self.at - 1)
            bracketed = self.take("(")
            if self.at_built_in():
                self.fail("`not` takes a literal; write the opposite comparison instead")
            assumed.append(self.literal())
            if bracketed:
                self.expect(")")
        elif self.at_built_in():
            body.append(self.built_in())
        elif self.tokens[self.at] == "[":
            self.fail(WEIGHTS)
        elif not self.take("true"):
            body.append(self.literal())

    def argument(self) -> Argument:
        start = self.at
        claim = self.literal()
        self.expect("{", "`{`, and then the argument's rules with `;` between them")
        rules: list[Clause] = []
        while not self.take("}"):
            if rules:
                self.expect(";", "`;` or `}`")
            rules.append(self.clause())
        if not is_ground(claim) or any(rule.strict or not rule.is_ground for rule in rules):
            self.fail("an argument is a claim and its defeasible rules, with constants in place of variables", start)
        return Argument(claim, rules)

    def _directive(self, name: str) -> Statement:
        if name == "prefer":
            first = self.argument()
            relation = ">" if self.take(">") else "="
            if relation == "=":
                self.expect("=", "`>` or `=`")
            return Prefer(first, relation, self.argument())
        if name in ("except", "allow"):
            clause = self.clause()
            if name == "allow" and not clause.is_ground:
                self.fail("#allow takes one ground clause; put constants in place of its variables", 1)
            return Exemption(name, clause)
        if name in ("keep", "private"):
            target = self.literal()
            if len(target) > 1 or not self.take("/"):
                return Guard(name, target)
            arity = self.term()
            if not isinstance(arity, int) or arity < 0:
                self.fail("expected the number of arguments, as in owns/2", self.at - 1)
            return Guard(name, (target[0].lstrip("~"),), arity)
        if name == "criterion":
            names = [self._criterion(CRITERIA)]
            while self.take(","):
                names.append(self._criterion(CRITERIA))
            return Criteria(tuple(names))
        self.fail(
            f"there is no #{name}; the directives are #criterion, #prefer, #except, #allow, #keep and #private", 0
        )

    def _criterion(self, known: Collection[str]) -> str:
        name = self.name("the name of a criterion")
        if name not in known:
            self.fail(f"there is no criterion `{name}`; choose from {', '.join(known)}", self.at - 1, ProgramError)
        return name

    def _lidia_criterion(self) -> Criteria:
        self.at += 1
        self.expect("(")
        name = self._criterion(LIDIA_CRITERIA)
        self.expect(")")
        return Criteria((name,), lidia=True)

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
        if self.at_built_in():
            self.built_in()
        elif (name := self.literal()[0]) not in self.functions:
            self.fail(f"`{name}` is no built-in; register a Python function for it with functions=", 2, ProgramError)
        self.expect(")")


def _parse_one(text: str, name: str, read: Callable[[Parser], T]) -> T:
    source = Source(text, name)
    parser = Parser(Span(source, 0, len(source.text)))
    value = read(parser)
    _ = parser.take(".") or parser.take("?")
    if parser.tokens[parser.at]:
        parser.unexpected("nothing more")
    return value


def parse_literal(text: str, name: str = "<query>") -> Lit:
    """One literal, which may end in a dot or a question mark."""
    return _parse_one(text, name, Parser.literal)


def parse_clause(text: str, name: str = "<clause>") -> Clause:
    return _parse_one(text, name, Parser.clause)


def parse_argument(text: str, name: str = "<argument>") -> Argument:
    return _parse_one(text, name, Parser.argument)
