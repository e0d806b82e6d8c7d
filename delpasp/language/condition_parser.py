"""The part of the grammar that reads built-in conditions: comparisons, and the arithmetic in them."""

from __future__ import annotations

from delpasp.language import advice, dates
from delpasp.language.operators import (
    AGGREGATES,
    FUNCTIONS,
    IN,
    INFIX,
    IS,
    RELATIONS,
    is_operation,
    looks_like_call,
    uncomputed_calls,
)
from delpasp.language.term_parser import BRACKETS, TermParser
from delpasp.language.terms import LIST, Lit, Term, Var
from delpasp.language.tokens import is_name, starts_number, starts_variable

_SEPARATORS = frozenset({",", ".", ";", "}", "~", ""})
_UNARY = 3
"""A minus sign before an operand binds more tightly than any operator."""


class ConditionParser(TermParser):
    def relation_ahead(self) -> int:
        """Where the condition that starts here has a built-in's symbol outside all brackets, or 0 if it has none."""
        tokens, depth, previous = self.tokens, 0, ""
        for at in range(self.at, len(tokens)):
            token = tokens[at]
            if depth == 0:
                if previous and (token in RELATIONS or token == "<-" or (token, tokens[at + 1]) == ("not", "in")):
                    following = tokens[at + 1 + (token == "not")]
                    # A predicate or a label may be called `in`, and may follow a missing dot.
                    is_clause = following in (":", ".", "<-", "-<") or (
                        following == "(" and not starts_variable(previous)
                    )
                    return 0 if token in ("in", "not") and is_clause else at
                if token in _SEPARATORS or (previous and token not in INFIX and token != "(" and previous not in INFIX):
                    return 0
            depth += BRACKETS.get(token, 0)
            if depth < 0:
                return 0
            previous = token
        return 0

    def built_in(self) -> Lit:
        start, middle = self.at, self.relation_ahead()
        symbol = self.tokens[middle]
        if self.tokens[start][:1].isupper() and self.tokens[start + 1] == "(" and "<-" in self.tokens[start:]:
            self.fail(advice.COMMA_FOR_DOT)
        evaluated = RELATIONS[symbol].evaluated if symbol in RELATIONS else (1, 2)
        left = self.side(1 in evaluated and not self.is_listed(middle))
        name = self.relation(left, start)
        if name == IN and self.tokens[self.at] in ("(", "{"):
            self.fail(advice.A_LIST)
        right = self.side(2 in evaluated)
        if self.tokens[self.at] == "{":
            self.fail(advice.AN_AGGREGATE, self.at - 1)
        unevaluated = [side for place, side in enumerate((left, right), 1) if place not in evaluated]
        is_backwards = name == IS and looks_like_call(left)
        if any(map(is_operation, unevaluated)) or is_backwards or _compares_a_call((name, left, right)):
            advised = "compute the value first, as in `Y is X + 1` or `Y is year(D)`"
            self.fail(f"`{symbol}` does no arithmetic here; {advised}", start)
        if name == IN and type(right) is not Var and not (isinstance(right, tuple) and right[0] == LIST):
            self.fail(advice.A_LIST, self.at - 1)
        return name, left, right

    def is_listed(self, middle: int) -> bool:
        """In `day(X) in [day(1), day(2)]`, the list shows that `day` names a compound term and not the function."""
        depth, tokens = 0, self.tokens
        for at in range(middle + 1, len(tokens)) if tokens[middle : middle + 2] == ["in", "["] else ():
            if not (depth := depth + BRACKETS.get(tokens[at], 0)):
                break
            if tokens[at : at + 2] == [tokens[self.at], "("]:
                return True
        return False

    def relation(self, left: Term, start: int) -> str:
        """The name of the built-in whose symbol stands here."""
        symbol = self.tokens[self.at]
        if symbol == "<-":  # Inside a body, `A<-4` compares A with -4.
            touches = self.offsets(self.at)[1] == self.offsets(self.at + 1)[0]
            is_named = isinstance(left, str | tuple) and not is_operation(left)
            if is_named or not (touches or starts_number(self.tokens[self.at + 1])):
                self.fail(advice.COMMA_FOR_DOT, start)
            symbol, self.tokens[self.at] = "<", "-"
        elif symbol in RELATIONS:
            self.at += 1
        else:
            self.unexpected(f"one of {advice.OPERATORS}")
        if self.tokens[self.at] in ("=", ":", "\\=", ">", "<", "/"):
            self.fail(f"there is no such operator; use one of {advice.OPERATORS}", self.at - 1)
        return RELATIONS[symbol].name

    def side(self, calls: bool) -> Term:
        """One side of a built-in. Unless it may have calls, `max(a, b)` is a compound term there."""
        return self._expression(1, 0, calls)

    def _expression(self, precedence: int, depth: int, calls: bool) -> Term:
        self._check_nesting(depth)
        value = self._operand(depth, calls)
        while (operation := INFIX.get(self.tokens[self.at])) and operation.precedence >= precedence:
            self.at += 1
            height = self._height
            value = operation.functor, value, self._expression(operation.precedence + 1, depth + 1, calls)
            self._height = max(height, self._height) + 1
            self._check_nesting(self._height)
        return value

    def _operand(self, depth: int, calls: bool) -> Term:
        if self.take("("):
            value = self._expression(1, depth + 1, calls)
            self.expect(")")
            return value
        token, following = self.tokens[self.at : self.at + 2]
        if calls and token in FUNCTIONS and following == "(":
            return self._call(depth)
        if token in AGGREGATES:
            self.fail(advice.NAME_THE_AGGREGATE)
        if token[:1] == "#" and following == "{":
            self.fail(advice.AN_AGGREGATE)
        if not starts_number(following) and self.take("-"):
            if is_name(following) and not starts_variable(following) and following not in FUNCTIONS:
                self.fail(
                    f"`{advice.shown(following)}` is no number, so it has no negative; for a variable, use a capital"
                )
            value = "-", self._expression(_UNARY, depth + 1, calls)
            self._height += 1
            self._check_nesting(self._height)
            return value
        return self.term(depth)

    def _call(self, depth: int) -> Term:
        start, function, height = self.at, FUNCTIONS[self.tokens[self.at]], 0
        self.at += 2
        operands: list[Term] = []
        while not operands or self.take(","):
            operands.append(self._expression(1, depth + 1, True))
            height = max(height, self._height)
        self.expect(")", "`,` or `)`")
        if len(operands) not in (arities := function.arities):
            counts = " or ".join(map(str, arities)) if len(arities) < 3 else f"{arities.start} or more"
            self.fail(f"`{function.symbol}` takes {counts} argument{'s' * (counts != '1')}", start)
        self._height = height + 1
        self._check_nesting(self._height)
        return function.functor, *operands


def _compares_a_call(condition: Lit) -> bool:
    """Whether an equation only makes sense as arithmetic, as `month(D) = 12` and `year(A) = year(B)` do."""
    values = [side for side in condition[1:] if not isinstance(side, tuple | Var)]
    calls = uncomputed_calls(condition)
    return len(calls) == 2 or bool(calls and values and (not isinstance(values[0], str) or dates.kind(values[0])))
