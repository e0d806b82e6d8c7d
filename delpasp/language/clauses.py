"""Clauses (facts, strict rules and defeasible rules), and arguments made of them."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from itertools import groupby, islice, permutations, product

from delpasp.language.source import Span
from delpasp.language.spelling import Literal, spell
from delpasp.language.terms import Binding, Lit, Term, Var, is_ground, match, order, substitute, variables


class Clause:
    """`head <- body` if strict, and otherwise `head -< body, not assumed`.

    Two clauses are equal if they differ only in their labels, the order or repeats of their bodies, or the names of
    their variables.
    """

    __slots__ = ("_key", "assumed", "body", "head", "label", "span", "strict")

    def __init__(
        self,
        head: Lit,
        body: tuple[Lit, ...] = (),
        assumed: tuple[Lit, ...] = (),
        strict: bool = True,
        label: str | None = None,
        span: Span | None = None,
    ) -> None:
        self.head = head
        self.body = body
        self.assumed = assumed
        self.strict = strict
        self.label = label
        self.span = span
        self._key: Hashable = None

    @property
    def is_fact(self) -> bool:
        return self.strict and not self.body

    @property
    def literals(self) -> tuple[Lit, ...]:
        return (self.head, *self.body, *self.assumed)

    @property
    def is_ground(self) -> bool:
        return is_ground(self.literals)

    def substitute(self, binding: Mapping[Var, Term]) -> Clause:
        head, body, assumed = substitute((self.head, self.body, self.assumed), binding)
        return Clause(head, body, assumed, self.strict, None, self.span)

    def covers(self, other: Clause) -> bool:
        """Whether the other clause is an instance of this one."""
        binding: Binding = {}
        if self.strict != other.strict or not match(self.head, other.head, binding):
            return False
        patterns, targets = self._conditions(), set(other._conditions())
        pending = [(0, binding)]
        while pending:
            done, binding = pending.pop()
            if done < len(patterns):
                pending += [(done + 1, b) for t in targets if match(patterns[done], t, b := binding.copy())]
            elif {substitute(pattern, binding) for pattern in patterns} == targets:
                return True
        return False

    def _conditions(self) -> list[Lit]:
        return [*self.body, *(("not", literal) for literal in self.assumed)]

    def _identity(self) -> Hashable:
        if self._key is None:
            conditions = self._conditions()
            form = (self.head, frozenset(conditions)) if self.is_ground else _canonical(self.head, conditions)
            self._key = self.strict, form
        return self._key

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Clause) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __repr__(self) -> str:
        """The clause as program text, without its label and its dot."""
        if self.is_fact:
            return spell(self.head)
        conditions = dict.fromkeys([*map(spell, self.body), *(f"not {spell(literal)}" for literal in self.assumed)])
        return f"{spell(self.head)} {'<-' if self.strict else '-<'} {', '.join(conditions) or 'true'}"


def _canonical(head: Lit, conditions: list[Lit]) -> Hashable:
    """One form for all the ways of naming a rule's variables and ordering its body."""
    colours = {var: Var(f"#head{n}") for n, var in enumerate(variables(head))}
    blank = dict.fromkeys(variables(*conditions), Var("#")) | colours

    def outline(condition: Lit) -> tuple[Term, ...]:
        return order(substitute(condition, blank))

    def renamed(groups: Iterable[Iterable[Lit]]) -> tuple[Term, ...]:
        form = (head, *(condition for group in groups for condition in group))
        return order(substitute(form, {var: Var(f"#{n}") for n, var in enumerate(variables(*form))}))

    alike = [list(group) for _, group in groupby(sorted(dict.fromkeys(conditions), key=outline), outline)]
    orders = product(*(islice(permutations(group), 720) for group in alike))
    return min(map(renamed, islice(orders, 720)))


class Argument:
    """⟨rules, claim⟩: a set of ground defeasible rules, and the literal that they are for."""

    __slots__ = ("_key", "claim", "rules")

    def __init__(self, claim: Lit, rules: Iterable[Clause] = ()) -> None:
        self.claim = Literal(claim)
        self.rules = tuple(dict.fromkeys(rules))
        self._key = self.claim, frozenset(self.rules)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Argument) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def __repr__(self) -> str:
        """The argument as `#prefer` spells it."""
        return f"{self.claim} {{{'; '.join(map(str, self.rules))}}}"
