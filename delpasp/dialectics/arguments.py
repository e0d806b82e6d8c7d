"""Arguments and sub-arguments.

⟨R, h⟩ is an argument if the defeasible rules R are coherent, derive h together with Π, and have no proper subset that
does. `encodings/arguments.lp` and `minimal.lp` say the same to clingo, which finds them.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import NamedTuple

from delpasp.dialectics.closure import Closure
from delpasp.grounding.cone import Cone
from delpasp.grounding.memo import Memo
from delpasp.language.clauses import Argument


class Arg(NamedTuple):
    """⟨rules, claim⟩, in the numbers of a cone."""

    claim: int
    rules: frozenset[int]


class Arguments(ABC):
    """The arguments of one program."""

    def __init__(self, cone: Cone) -> None:
        self.cone = cone
        self.closures: Memo[frozenset[int], Closure] = Memo(self._closure)
        """The closure of each argument's rules."""

    @abstractmethod
    def within(self, claim: int, rules: frozenset[int]) -> Iterable[Arg]:
        """The arguments for a claim that use only these rules."""

    def sub_arguments(self, argument: Arg, claim: int) -> Iterable[Arg]:
        """⟨S, q⟩ is a sub-argument of ⟨R, h⟩ if S ⊆ R. These are the ones for one claim q."""
        return [argument] if claim == argument.claim else self.within(claim, argument.rules)

    def is_argument(self, candidate: Arg) -> bool:
        return next(iter(self.within(*candidate)), None) == candidate

    def _closure(self, rules: frozenset[int]) -> Closure:
        closure = Closure(self.cone)
        closure.add(sorted(rules))
        return closure


def as_argument(cone: Cone, argument: Arg) -> Argument:
    """The argument as users see it. Its rules run from the claim towards the evidence."""
    by_head = {cone.head[rule]: [rule] for rule in argument.rules}
    ordered = cone.backward([argument.claim], lambda literal: by_head.get(literal, ()))
    rest = sorted(map(cone.clause, argument.rules.difference(ordered)), key=str)
    return Argument(cone.literals[argument.claim], [*map(cone.clause, ordered), *rest])


def as_arg(cone: Cone, argument: Argument) -> Arg | None:
    """The argument in a cone's numbers, or None if the program lacks one of its rules. It may be no argument."""
    rules = [cone.find(rule) for rule in argument.rules]
    return None if None in rules else Arg(cone.number(argument.claim), frozenset(r for r in rules if r is not None))
