"""The definitions put together for one program, up to the four answers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from delpasp.dialectics.answers import Answer
from delpasp.dialectics.arguments import Arg, Arguments, Search
from delpasp.dialectics.criteria import Comparison, Criterion, as_arg, as_argument
from delpasp.dialectics.defeat import Defeat, Defeats
from delpasp.dialectics.lines import Line
from delpasp.grounding.cone import Cone, Derivable
from delpasp.grounding.grounder import Grounder
from delpasp.grounding.memo import Memo
from delpasp.grounding.reads import ReadLog
from delpasp.knowledge.program import Program
from delpasp.language.clauses import Argument
from delpasp.language.terms import Lit, Term
from delpasp.search.regions import Learner
from delpasp.search.warrant import Warrant

Criteria = Sequence[str | Criterion] | None
"""None stands for the program's own."""


class Arena:
    """Reasoning about one program, with everything found so far. After an exception, start with a new one.

    `terms` are those of the query, which unbound variables range over too.
    """

    def __init__(
        self, program: Program, criteria: Criteria = None, terms: Iterable[Term] = (), reads: ReadLog | None = None
    ) -> None:
        self.cone = Cone(Grounder(program, terms, reads))
        self.arguments = Arguments(self.cone)
        self.comparison = Comparison(self.cone, program.policy.criteria if criteria is None else criteria)
        self.defeats = Defeats(self.arguments, self.comparison)
        self.learner = Learner(self.arguments, self.comparison, self.defeats)
        self.warrant = Warrant(self.arguments, self.defeats, self.learner)
        self.shown: Memo[Arg, Argument] = Memo(self._show)
        """Each argument as users see it."""
        self.found: Memo[Argument, Arg | None] = Memo(self.find)
        """The other way round. None for what is not an argument of this program."""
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
        if self.cone.is_strict_truth[claim] or self._uncontested(claim):
            return True
        return any(self.undefeated(self.line(), claim))

    def is_argued(self, claim: int) -> bool:
        """Whether there is an argument for the claim or against it."""
        return any(any(self.arguments.pools[one]) for one in (claim, claim ^ 1))

    def _uncontested_rules(self, literal: int) -> Sequence[int]:
        """Rules that nothing can attack. What they derive is warranted, whichever of its arguments one would pick."""
        cone, derivable = self.cone, self.arguments.derivable
        rules = self.arguments.usable(literal)
        if not rules or cone.uses[literal] or (cone.rules[literal ^ 1] and derivable(literal ^ 1)):
            return ()
        return [rule for rule in rules if not (cone.assumed[rule] and any(map(derivable, cone.assumed[rule])))]

    def line(self, root: Arg | None = None) -> Line:
        return Line(self.cone, root)

    def extensions(self, line: Line) -> Iterator[Defeat]:
        """The children of the line's last argument. The line must be as it was whenever the next is asked for."""
        return (defeat for defeat in self.defeats.defeaters(line.last) if not line.excludes(defeat))

    def undefeated(self, line: Line, claim: int, by_size: bool = False) -> Iterator[Defeat]:
        """The arguments for a claim that extend the line, or start an empty one, and are marked U there."""
        return self.warrant.undefeated(line, Search(self.arguments.pools[claim]), by_size)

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
        return found if found and self.arguments.is_argument(found) else None
