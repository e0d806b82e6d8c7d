"""The part of the grammar that reads clauses, and the arguments that are made of them."""

from __future__ import annotations

from itertools import count
from typing import TYPE_CHECKING

from delpasp.language import advice
from delpasp.language.clauses import Argument, Clause
from delpasp.language.condition_parser import ConditionParser
from delpasp.language.operators import AGGREGATES, COMPUTED, EQUAL, IN, INFIX, IS, RELATIONS, UNEQUAL, is_operation
from delpasp.language.terms import Lit, Term, Var, is_ground
from delpasp.language.tokens import DIGITS, is_name
from delpasp.limits import check_time

if TYPE_CHECKING:
    from delpasp.language.aggregates import Aggregate


class ClauseParser(ConditionParser):
    label: str | None = None
    """The label of the statement that is being read."""
    _invented = 0

    def clause(self) -> Clause:
        start = self.at
        literals: list[Lit] = []
        assumed: list[Lit] = []
        if self.at_aggregate_fact():
            strict, literals = True, self._aggregate_conditions()
            if len(literals) > 1 or not is_ground(literals[0][1]):
                self.fail("outside a rule, an aggregate states its value, as in `2 = #count{C : child(C)}`", start)
        else:
            literals.append(self.literal())
            strict = not self.take("-<")
            has_body = (not strict or self.take("<-")) and self.tokens[self.at] not in (".", ";", "}", ")", "")
            while has_body:
                check_time()
                self._condition(literals, None if strict else assumed)
                has_body = self.take(",")
        if not assumed and not self.has_aggregates:
            return Clause(literals[0], tuple(literals[1:]), (), strict, self.label, self.span)
        from delpasp.language.scopes import ScopeError, localized

        try:
            closed, assumptions = localized(literals, assumed)
        except ScopeError as error:
            variable, message = error.args
            self.fail(message, self.tokens.index(repr(variable), start))
        return Clause(closed[0], closed[1:], assumptions, strict, self.label, self.span)

    def at_aggregate_fact(self) -> bool:
        at = self.has_aggregates and self.relation_ahead()
        return bool(at) and self.tokens[at] == EQUAL and self.tokens[at + 1] in AGGREGATES

    def _condition(self, body: list[Lit], assumed: list[Lit] | None) -> None:
        """Add the next condition to the body, or to the assumptions if there may be any."""
        start, token, size = self.at, self.tokens[self.at], len(body)
        if self.take("not"):
            self._negation(body, assumed)
        elif token in AGGREGATES or ((at := self.relation_ahead()) and self.tokens[at + 1] in AGGREGATES):
            body += self._aggregate_conditions()
        elif at and self.tokens[at] == "not":
            body += self._not_in(start)
        elif at:
            body.append(self.built_in())
        elif token == ".":
            self.fail(
                f"expected a condition, but found the final dot; add one, or remove the `{self.tokens[start - 1]}`"
            )
        elif not self.take("true"):
            self._refuse_weight()
            body.append(self.literal())
        if (
            self.tokens[self.at] in RELATIONS
            and len(body) > size
            and body[-1][0] in COMPUTED
            and not is_name(self.tokens[self.at])
        ):
            self.fail(advice.TWO_COMPARISONS)

    def _negation(self, body: list[Lit], assumed: list[Lit] | None) -> None:
        start = self.at - 1
        bracketed = not self.relation_ahead() and self.take("(")
        if (at := self.relation_ahead()) and self.tokens[at] == "in":
            body += self._not_in(start)
        elif assumed is None:
            self.fail("`not` is for defeasible rules; write the rule with `-<`, or use `~`", start)
        elif at or self.tokens[self.at] in AGGREGATES:
            self.fail("`not` takes a literal; write the opposite comparison instead", start)
        else:
            assumed.append(self.literal())
        if bracketed:
            self.expect(")", hint="give each literal a `not` of its own")

    def _not_in(self, start: int) -> list[Lit]:
        """`not X in [a, b]` is short for `X \\= a, X \\= b`."""
        middle = self.relation_ahead()
        left = self.side(calls=not self.is_listed(middle + (self.tokens[middle] == "not")))
        self.take("not")
        self.expect("in")
        if self.tokens[self.at] != "[":
            self.fail("with `not`, `in` takes a list that is written out, as in `not X in [a, b]`", start)
        value = self._new_variable("Value") if is_operation(left) else left
        return [(IS, value, left)] * (value is not left) + [(UNEQUAL, value, member) for member in self.term()[1:]]

    def _aggregate_conditions(self) -> list[Lit]:
        """`N = #count{…}`. Any other comparison gives two conditions, with a new variable for the value."""
        start = self.at
        if self.tokens[start] in AGGREGATES:
            aggregate = self._aggregate()
            name = self.relation(aggregate.result, start)
            if self.tokens[self.at] in AGGREGATES:
                self.fail(advice.NAME_THE_AGGREGATE)
            sides = [aggregate.result, other := self.side(calls=True)]
        else:
            other = self.side(calls=True)
            name = self.relation(other, start)
            aggregate = self._aggregate()
            sides = [other, aggregate.result]
        if name in (EQUAL, IS) and not is_operation(other):
            return [aggregate._replace(result=other).literal]
        if name in (EQUAL, IS, UNEQUAL, IN) and (is_operation(other) or (name == IN and other is sides[0])):
            self.fail(advice.NAME_THE_AGGREGATE, start)
        return [aggregate.literal, (name, *sides)]

    def _aggregate(self) -> Aggregate:
        from delpasp.language.aggregates import Aggregate

        name = self.tokens[self.at]
        self.at += 1
        example = f"as in {name}{{A, E : cost(E, A)}}"
        self.expect("{", f"`{{`, {example}")
        terms: list[Term] = []
        while not terms or self.take(","):
            terms.append(self.term(1))
        if self.tokens[self.at] in INFIX:
            self.fail("arithmetic is not allowed here; compute it in the conditions, as in `V is Price * Count`")
        self.expect(":", f"`:` and then the conditions, {example}")
        conditions: list[Lit] = []
        absent: list[Lit] = []
        inner = next((at for at in range(self.at, len(self.tokens)) if self.tokens[at] in ("{", "}")), -1)
        if self.tokens[inner] == "{":
            self.fail("an aggregate cannot hold another; close this one, or give the inner one a rule", inner - 1)
        self._condition(conditions, absent)
        while self.take(","):
            self._condition(conditions, absent)
        self.expect("}", "`,` or `}`")
        if self.tokens[self.at] in INFIX:
            self.fail(advice.NAME_THE_AGGREGATE)
        return Aggregate(name, self._new_variable(name[1:].title()), tuple(terms), tuple(conditions), tuple(absent))

    def _new_variable(self, stem: str) -> Var:
        """A variable that the statement does not have yet."""
        for number in count(self._invented + 1):
            if (name := f"{stem}{number if number > 1 else ''}") not in self.tokens:
                break
        self._invented = number
        return Var(name)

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

    def _refuse_weight(self) -> None:
        """Look for `[3]`, `0.4::`, `: 0.4` and the like, where a literal or a dot should be."""
        token, following = self.tokens[self.at : self.at + 2]
        if (token in ("[", "{", ":") and following[:1] in DIGITS) or (
            token[:1] in DIGITS and following in ("::", ":", ".", ")") and (self.at or following != ".")
        ):
            self.fail(advice.WEIGHTS)
