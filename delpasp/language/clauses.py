"""Clauses (facts, strict rules and defeasible rules), and arguments made of them."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping

from delpasp.language.source import Span
from delpasp.language.spelling import Literal, spell
from delpasp.language.terms import Binding, Lit, Term, Var, is_ground, match, substitute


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
        self._key: tuple[bool, bool, Hashable] | None = None

    def __reduce__(self) -> tuple[object, ...]:
        """Without its key, which holds hashes that differ from one process to another."""
        return Clause, (self.head, self.body, self.assumed, self.strict, self.label, self.span)

    @property
    def is_fact(self) -> bool:
        return self.strict and not self.body

    @property
    def is_ground_fact(self) -> bool:
        return self.strict and not self.body and is_ground(self.head)

    @property
    def literals(self) -> tuple[Lit, ...]:
        return (self.head, *self.body, *self.assumed)

    @property
    def is_ground(self) -> bool:
        return is_ground(self.head) and is_ground(self.body) and (not self.assumed or is_ground(self.assumed))

    def substitute(self, binding: Mapping[Var, Term]) -> Clause:
        head, body, assumed = substitute((self.head, self.body, self.assumed), binding)
        return Clause(head, body, assumed, self.strict, None, self.span)

    def covers(self, other: Clause) -> bool:
        """Whether the other clause is an instance of this one."""
        binding: Binding = {}
        if self.strict != other.strict or not match(self.head, other.head, binding):
            return False
        from delpasp.language.renaming import maps_onto

        return maps_onto(self._conditions(), other._conditions(), binding)

    def _conditions(self) -> list[Lit]:
        return [*self.body, *[("not", literal) for literal in self.assumed]] if self.assumed else [*self.body]

    def _identity(self) -> tuple[bool, bool, Hashable]:
        """What equal clauses share. That settles it for ground ones, which the second item marks."""
        if self._key is None:
            conditions = self._conditions()
            if self.is_ground:
                self._key = self.strict, True, (self.head, frozenset(conditions))
            else:
                from delpasp.language.renaming import outline

                self._key = self.strict, False, outline(self.head, conditions)
        return self._key

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Clause) or (identity := self._identity()) != other._identity():
            return False
        if identity[1] or self is other:
            return True
        from delpasp.language.renaming import are_variants

        return are_variants([self.head, *self._conditions()], [other.head, *other._conditions()])

    def __hash__(self) -> int:
        return hash(self._key or self._identity())

    def __repr__(self) -> str:
        """The clause as program text, without its label and its dot."""
        if self.is_fact:
            return spell(self.head)
        conditions = [
            *map(spell, dict.fromkeys(self.body)),
            *(f"not {spell(one)}" for one in dict.fromkeys(self.assumed)),
        ]
        return f"{spell(self.head)} {'<-' if self.strict else '-<'} {', '.join(conditions) or 'true'}"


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
