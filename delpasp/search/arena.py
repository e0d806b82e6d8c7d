"""The definitions and the search, put together for one program, up to the four answers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from delpasp.dialectics.answers import Answer
from delpasp.dialectics.arguments import Arg, as_arg, as_argument
from delpasp.dialectics.criteria import Comparison, Criterion
from delpasp.dialectics.defeat import Defeat, Defeats
from delpasp.dialectics.lines import Line
from delpasp.grounding.cone import Cone
from delpasp.grounding.derivable import Derivable
from delpasp.grounding.grounder import Grounder
from delpasp.grounding.memo import Memo
from delpasp.grounding.reads import ReadLog
from delpasp.knowledge.program import Program
from delpasp.language.clauses import Argument
from delpasp.language.terms import Lit, Term
from delpasp.search.evidence import EvidenceFirst
from delpasp.search.opponents import opponents
from delpasp.search.pools import Pools, PoolScan
from delpasp.search.unopposed import Unopposed
from delpasp.search.warrant import Warrant

Criteria = Sequence[str | Criterion] | None
"""None stands for the program's own."""


def criteria_of(program: Program, own: Criteria) -> Sequence[str | Criterion]:
    return program.settings.criteria if own is None else own


class Arena:
    """Reasoning about one program, with everything found so far. After an exception, start with a new one.

    `terms` are those of the query, which unbound variables range over too.
    """

    def __init__(
        self, program: Program, criteria: Criteria = None, terms: Iterable[Term] = (), reads: ReadLog | None = None
    ) -> None:
        self.cone = cone = Cone(Grounder(program, terms, reads))
        self.pools = pools = Pools(cone)
        self.supports = pools.supports
        self.specificity = Memo[bool, EvidenceFirst](lambda tokens: EvidenceFirst(cone, tokens)).__getitem__
        """That test, with tokens or without."""
        self.comparison = Comparison(cone, criteria_of(program, criteria), self.specificity)
        disagreeing: Memo[int, list[int]] = Memo(lambda claim: opponents(pools.supports, claim))
        self.defeats = Defeats(pools, self.comparison, disagreeing.__getitem__)
        self.warrant = Warrant(pools, self.defeats, self.comparison, self.specificity)
        self.shown: Memo[Arg, Argument] = Memo(self._show)
        """Each argument as users see it."""
        self.found: Memo[Argument, Arg | None] = Memo(self.find)
        """The other way round. None for what is not an argument of this program."""
        self._unopposed = Unopposed(cone.grounder)
        self._uncontested = Derivable(self.cone, self._uncontested_rules)

    @property
    def program(self) -> Program:
        return self.cone.grounder.program

    def answer(self, literal: Lit) -> Answer:
        claim = self.cone.number(literal)
        if self.cone.is_strict_truth[claim ^ 1]:
            return Answer.NO
        if self.is_warranted(claim):
            return Answer.YES
        if self.is_warranted(claim ^ 1):
            return Answer.NO
        return Answer.UNDECIDED if self.is_argued(claim) or self.program.mentions(literal) else Answer.UNKNOWN

    def is_warranted(self, claim: int) -> bool:
        """Whether some argument for the claim is marked U at the root of its own tree."""
        if self._unopposed.derives(self.cone.literals[claim]):
            return True
        if self.cone.is_strict_truth[claim] or self._uncontested(claim):
            return True
        return any(self.undefeated(self.line(), claim))

    def is_argued(self, claim: int) -> bool:
        """Whether there is an argument for the claim or against it."""
        return any(any(self.pools.of[one]) for one in (claim, claim ^ 1))

    def _uncontested_rules(self, literal: int) -> Sequence[int]:
        """Rules that nothing can attack. What they derive is warranted, whichever of its arguments one would pick."""
        cone, derivable = self.cone, self.supports.derivable
        rules = self.supports.usable(literal)
        if not rules or cone.uses[literal] or (cone.rules[literal ^ 1] and derivable(literal ^ 1)):
            return ()
        return cone.assuming_none(rules, derivable)

    def line(self, root: Arg | None = None) -> Line:
        return Line(self.cone, root)

    def defeats_of(self, target: Arg) -> Iterator[Defeat]:
        """Each is found when it is asked for."""
        attackers = (attacker for claim in self.defeats.attacks[target] for attacker in self.pools.of[claim])
        return filter(None, (self.defeats.defeat(attacker, target) for attacker in attackers))

    def undefeated(self, line: Line, claim: int, by_size: bool = False) -> Iterator[Defeat]:
        """The arguments for a claim that extend the line, or start an empty one, and are marked U there."""
        return self.warrant.undefeated(line, PoolScan(self.pools.of[claim]), by_size)

    def deniers(self, line: Line) -> Iterator[Defeat]:
        """The children of the line's last argument that are marked U."""
        for claim in self.defeats.attacks[line.last]:
            yield from self.undefeated(line, claim)

    def _show(self, argument: Arg) -> Argument:
        shown = as_argument(self.cone, argument)
        self.found[shown] = argument
        return shown

    def find(self, argument: Argument) -> Arg | None:
        """The argument in this cone's numbers, or None if it is not an argument of this program."""
        found = as_arg(self.cone, argument)
        return found if found and self.pools.is_argument(found) else None
