"""The grammar of statements.

>>> parse_clause("flies(X) ⤙ not hurt(X), bird(X)")
flies(X) -< bird(X), not hurt(X)
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import NoReturn, TypeVar

from delpasp.errors import DelpSyntaxError, ProgramError
from delpasp.language import advice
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
from delpasp.language.term_parser import TermParser
from delpasp.language.terms import Lit, is_ground
from delpasp.language.tokens import DIGITS, is_name
from delpasp.limits import check_time

T = TypeVar("T")


class Parser(TermParser):
    """Reads statements. After a failure `label` is still known, and `lacks_dot` says that the next starts here."""

    def __init__(self, span: Span, functions: Collection[str] = ()) -> None:
        super().__init__(span)
        self.functions = functions
        self.lacks_dot = False
        self.label: str | None = None

    def statement(self) -> Statement | None:
        """The statement, or None for one that says nothing, such as `true.`"""
        if self.at:
            self.span = self.span._replace(start=self.offsets(self.at)[0])
            self.label, self.lacks_dot, self._blanks = None, False, 0
        statement = self._statement()
        if not self.take("."):
            self._fail_at_end(statement)
        return statement

    def _statement(self) -> Statement | None:
        first, second = self.tokens[self.at : self.at + 2]
        if first[:1] == "#" and len(first) > 1:
            self.at += 1
            return self._directive(first[1:])
        if second == ">":
            higher = self.name("a label")
            self.at += 1
            return Priority(higher, self.name("a label"))
        if second == ":" and "." not in first:
            self.label = self.name("a label", "start it with a letter, as in `r1:`")
            self.at += 1
        elif first == "true" and second not in ("(", "<-", "-<"):
            self.at += 1
            return None
        elif first == "use_criterion" or self._at_lidia_directive():
            self.take(":-")
            return self._lidia_criterion()
        elif first == "has_priority":
            return self._has_priority()
        elif first == "is_a_built_in":
            self._declared_built_in()
            return None
        elif first == "(" and "".join(self.tokens[-6:]).endswith(tuple(f"{digit})." for digit in DIGITS)):
            self.fail(advice.WEIGHTS)
        elif first == ".":
            self.fail("this dot ends no statement; remove it")
        self._refuse_weight()
        return self.clause()

    def _at_lidia_directive(self) -> bool:
        return self.tokens[self.at] == ":-" and self.tokens[self.at + 1] in ("comparison_on", "use_criterion")

    def _refuse_weight(self) -> None:
        """Look for `[3]`, `0.4::`, `: 0.4` and the like, where a literal or a dot should be."""
        token, following = self.tokens[self.at : self.at + 2]
        if (token in ("[", "{", ":") and following[:1] in DIGITS) or (
            token[:1] in DIGITS and following in ("::", ":", ".", ")") and (self.at or following != ".")
        ):
            self.fail(advice.WEIGHTS)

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

    def clause(self) -> Clause:
        head = self.literal()
        strict = not self.take("-<")
        body: list[Lit] = []
        assumed: list[Lit] = []
        has_body = self.take("<-") if strict else self.tokens[self.at] not in (".", ";", "}", ")", "")
        while has_body:
            check_time()
            self._condition(strict, body, assumed)
            has_body = self.take(",")
        return Clause(head, tuple(body), tuple(assumed), strict, self.label, self.span)

    def _condition(self, strict: bool, body: list[Lit], assumed: list[Lit]) -> None:
        if self.take("not"):
            if strict:
                self.fail("`not` is for defeasible rules; write the rule with `-<`, or use `~`", self.at - 1)
            start = self.at - 1
            bracketed = not self.at_built_in() and self.take("(")
            if self.at_built_in():
                self.fail("`not` takes a literal; write the opposite comparison instead", start)
            assumed.append(self.literal())
            if bracketed:
                self.expect(")", hint="give each literal a `not` of its own")
        elif self.at_built_in():
            body.append(self.built_in())
        elif self.tokens[self.at] == ".":
            self.fail(
                f"expected a condition, but found the final dot; add one, or remove the `{self.tokens[self.at - 1]}`"
            )
        elif not self.take("true"):
            self._refuse_weight()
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
        start = self.at
        if name == "prefer":
            first = self.argument()
            relation = ">" if self.take(">") else "="
            if relation == "=":
                self.expect("=", "`>` or `=`")
            return Prefer(first, relation, self.argument())
        if name in ("except", "allow"):
            clause = self.clause()
            if name == "allow" and not clause.is_ground:
                self.fail("#allow takes one ground clause; put constants in place of its variables", start)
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
            f"there is no #{advice.shown(name)}; use #criterion, #prefer, #except, #allow, #keep or #private",
            start - 1,
        )

    def _criterion(self, known: Collection[str]) -> str:
        name = self.name("the name of a criterion")
        if name not in known:
            self.fail(
                f"there is no criterion `{advice.shown(name)}`; choose from {', '.join(known)}",
                self.at - 1,
                ProgramError,
            )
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
        start = self.at
        if self.at_built_in():
            self.built_in()
        elif (name := self.literal()[0]) not in self.functions:
            self.fail(
                f"`{name}` is no built-in; register a Python function for it with functions=", start, ProgramError
            )
        self.expect(")")


def _hint(statement: Statement | None, token: str) -> str:
    """The likely slip, when a token follows what looks like a whole statement."""
    if isinstance(statement, Priority):
        return "give each pair a statement, as in `r1 > r2. r2 > r3.`" if token in (">", ",") else ""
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
