"""The one door to arguments, comparison, defeat, lines and warrant. It speaks in literals, clauses and arguments.

>>> import delpasp
>>> dispute = Dispute(delpasp.parse("a. b. p -< a. ~p -< a, b.").program)
>>> (pro,), (con,) = dispute.arguments_for(("p",)), dispute.arguments_for(("~p",))
>>> dispute.compare(con, pro), dispute.defeat(con, pro).kind, str(dispute.answer(("p",)))
('>', 'proper', 'no')
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from delpasp.dialectics.answers import Answer
from delpasp.dialectics.arguments import Arg
from delpasp.dialectics.criteria import Criterion, criterion_name
from delpasp.dialectics.lines import Condition
from delpasp.dialectics.marking import ROOT
from delpasp.engine import derivations
from delpasp.engine.derivations import Clash
from delpasp.engine.evidence import Evidence, as_evidence
from delpasp.engine.graphs import defeat_graph, full_tree, marked_tree
from delpasp.engine.nodes import Cursor, Node, Rejected, Survey
from delpasp.engine.shapes import Shapes
from delpasp.errors import ProgramError
from delpasp.grounding.consistency import clashes_after
from delpasp.grounding.contradictions import behind_clash
from delpasp.grounding.memo import Memo
from delpasp.grounding.proofs import Usable
from delpasp.grounding.strangers import STRANGERS, generalised
from delpasp.knowledge.program import Program
from delpasp.language.clauses import Argument, Clause
from delpasp.language.terms import Lit, Term, is_ground
from delpasp.search.arena import Arena, Criteria, criteria_of

if TYPE_CHECKING:
    import networkx

__all__ = [
    "ROOT",
    "Answer",
    "Clash",
    "Condition",
    "Criteria",
    "Criterion",
    "Dispute",
    "Edge",
    "Evidence",
    "Node",
    "Rejected",
    "Survey",
    "Usable",
    "criterion_name",
    "generalised",
    "marked_tree",
]


class Edge(NamedTuple):
    """How one argument defeats another."""

    kind: str
    """proper or blocking."""
    point: Argument | None
    """The sub-argument at which that is decided, or None if an assumption is denied."""


class Dispute:
    """Reasoning about one program, with everything found so far. After an exception, start with a new one.

    `terms` are those of the query, which unbound variables range over too. Where a method takes `usable`, it uses only
    the clauses that pass that test.
    """

    def __init__(self, program: Program, criteria: Criteria = None, terms: Iterable[Term] = ()) -> None:
        self.program, self.terms = program, tuple(terms)
        self.criteria = criteria_of(program, criteria)
        self._arena = Arena(program, criteria, self.terms)
        self._cone = cone = self._arena.cone
        self._cursor = Cursor(self._arena)
        self._shapes = Shapes(criteria)
        self._derivations: Memo[Argument, list[Clause] | None] = Memo(
            lambda argument: derivations.derivation(cone, argument, None)
        )
        """An explanation asks for the same ones again and again."""

    @classmethod
    def for_any_query(cls, program: Program) -> Dispute:
        """Unbound variables also take stand-ins for the terms that a query could bring; see `generalised`."""
        return cls(program, None, STRANGERS)

    @classmethod
    def for_every_term(cls, program: Program) -> Dispute:
        """Unbound variables take only those stand-ins, so that what holds here holds for every term."""
        dispute = cls.for_any_query(program)
        dispute._cone.grounder.range_over(STRANGERS)
        return dispute

    @property
    def size(self) -> int:
        """How many ground rules have been needed so far."""
        return len(self._cone.head)

    def _arg(self, argument: Argument) -> Arg:
        found = self._arena.found[argument]
        if found is None:
            raise ProgramError(f"{argument} is not an argument of this agent; take one from arguments()")
        return found

    # Literals

    def answer(self, literal: Lit) -> Answer:
        return self._arena.answer(literal)

    def start_query(self, literal: Lit) -> bool:
        """Go on to another query, whose size counts afresh. False if it needs a new Dispute."""
        return self._cone.grounder.start_query(literal[1:])

    def shape(self, literal: Lit) -> Hashable | None:
        """Queries with equal shapes have the same dispute, but for the names of the literals. A large one has none."""
        return self._shapes.of(self._cone.grounder, literal)

    def warrants(self, literal: Lit) -> bool:
        return self._arena.is_warranted(self._cone.number(literal))

    def is_argued(self, literal: Lit) -> bool:
        """Whether there is an argument for the literal or against it."""
        return self._arena.is_argued(self._cone.number(literal))

    def is_strict(self, literal: Lit) -> bool:
        """Whether the facts and strict rules alone derive it."""
        return self._cone.is_strict_truth[self._cone.number(literal)]

    def derivable(self, pattern: Lit) -> Iterator[Lit]:
        """The instances of a literal that some rules derive, coherently or not, unless Π refutes those rules."""
        for literal in [pattern] if is_ground(pattern) else self._cone.grounder.derivable(pattern):
            if self.is_strict(literal) or self._arena.supports.derivable(self._cone.number(literal)):
                yield literal

    def universe(self) -> Collection[Term]:
        """The terms that unbound variables range over."""
        return self._cone.grounder.universe()

    # Arguments

    def arguments_for(self, claim: Lit) -> Iterator[Argument]:
        """Each is found when it is asked for."""
        return map(self._arena.shown.__getitem__, self._arena.pools.of[self._cone.number(claim)])

    def is_argument(self, argument: Argument) -> bool:
        return self._arena.found[argument] is not None

    def sources(self, argument: Argument) -> list[Clause]:
        """The program's own rules of which an argument's rules are instances."""
        return [source for rule in sorted(self._arg(argument).rules) for source in self._cone.sources[rule]]

    # Comparison

    def compare(self, first: Argument, second: Argument) -> str:
        """`>`, `<`, or `=` if they are unrelated."""
        prefers, a, b = self._arena.comparison.prefers, self._arg(first), self._arg(second)
        return ">" if prefers(a, b) else "<" if prefers(b, a) else "="

    def deciding_test(self, first: Argument, second: Argument) -> str | None:
        """#prefer, priority, specificity, factual, more_specific or a criterion's class; None if nothing decides."""
        return self._arena.comparison.deciding_test(self._arg(first), self._arg(second))

    def evidence(self, test: str, argument: Argument) -> list[Evidence]:
        """What an argument rests on directly, as `specificity` or `more_specific` sees it."""
        specificity, found = self._arena.specificity(test == "more_specific"), self._arg(argument)
        return as_evidence(self._cone, found, specificity.activations[found].evidence)

    def counter_example(self, test: str, first: Argument, second: Argument) -> list[Evidence] | None:
        """Evidence that is enough for the first and not for the second. None if the first is at least as specific."""
        a = self._arg(first)
        parts = self._arena.specificity(test == "more_specific").counter_example(a, self._arg(second))
        return None if parts is None else as_evidence(self._cone, a, parts)

    # Defeat

    def points(self, claim: Lit, target: Argument) -> list[Argument]:
        """The sub-arguments of the target whose claims disagree with this one."""
        points = self._arena.defeats.points(self._cone.number(claim), self._arg(target))
        return [self._arena.shown[point] for point in points]

    def denies_assumption(self, claim: Lit, target: Argument) -> bool:
        return self._arena.defeats.denies_assumption(self._cone.number(claim), self._arg(target))

    def defeat(self, attacker: Argument, target: Argument) -> Edge | None:
        """None if it is no defeater, or if either is no argument."""
        first, second = self._arena.found[attacker], self._arena.found[target]
        move = self._arena.defeats.defeat(first, second) if first and second else None
        return move and Edge(move.kind, move.point and self._arena.shown[move.point])

    def defeat_graph(self, claims: Iterable[Lit], limit: int) -> networkx.DiGraph[int]:
        """The arguments for the claims, their defeaters, and theirs in turn, from 1. Edges lead to the defeated."""
        return defeat_graph(self._arena, list(map(self._cone.number, claims)), limit)

    # Lines and trees

    def root(self, argument: Argument) -> Node:
        return self._cursor.root(self._arg(argument))

    def follow(self, line: Iterable[Argument]) -> Node | None:
        """The node at the end of a line, or None if it is no line of this program."""
        first, *others = line
        node = self.root(first) if self.is_argument(first) else None
        for argument in others:
            child = node and node.reply(argument)
            node = child if isinstance(child, Node) else None
        return node

    def undefeated_roots(self, claim: Lit) -> Iterator[Node]:
        """The arguments that warrant a claim, in the order that is quickest to find."""
        number = self._cone.number(claim)
        return self._cursor.nodes(None, lambda line: self._arena.undefeated(line, number), are_undefeated=True)

    def smallest_undefeated_roots(self, claim: Lit, usable: Usable = None) -> Iterator[Node]:
        """The same with the fewest rules first. `usable` is applied to their rules and their direct evidence."""
        return self._cursor.smallest_undefeated(None, [self._cone.number(claim)], usable)

    def full_tree(self, argument: Argument) -> networkx.DiGraph[int]:
        """The marked dialectical tree of an argument: a child for every extension of every line."""
        return full_tree(self._arena, self.root(argument), self._cone.number(argument.claim))

    # The clauses behind things, each after those that it needs

    def derivation(self, argument: Argument, usable: Usable = None) -> list[Clause] | None:
        """The rules, facts and strict rules of an argument. For what Π derives alone, give an argument of no rules."""
        if usable:
            return derivations.derivation(self._cone, argument, usable)
        return (clauses := self._derivations[argument]) and clauses.copy()

    def support(self, argument: Argument, usable: Usable = None) -> list[Clause] | None:
        """Only the facts and strict rules among them."""
        clauses = self.derivation(argument, usable)
        return clauses and [clause for clause in clauses if clause.strict]

    def disagreement(self, first: Lit, second: Lit, usable: Usable = None) -> Clash | None:
        """How Π and two literals give a complementary pair."""
        return derivations.disagreement(self._cone, first, second, usable)

    def incoherence(self, arguments: Iterable[Argument], usable: Usable = None) -> Clash | None:
        """How Π makes the rules of some arguments incoherent together. The program need not have those rules."""
        return derivations.incoherence(self._cone, arguments, usable)

    def incoherent_derivation(self, literal: Lit) -> Clash | None:
        """For a literal that is derivable and yet has no argument: one derivation, and how it is incoherent."""
        return derivations.incoherent_derivation(self._arena, literal)

    def redundancy(self, argument: Argument, usable: Usable = None) -> list[Clause] | None:
        """The strict clauses that let a proper part of a coherent set of rules derive its claim."""
        return derivations.redundancy(self._arena, argument, usable)

    def contradictions(self, added: Iterable[Clause]) -> Iterator[list[Clause]]:
        """The clauses behind each complementary pair that Π derives, if it had none before it gained these."""
        return (behind_clash(self._cone, literal) for literal in clashes_after(self._cone, added))

    def to_asp(self, claims: Iterable[Lit]) -> str:
        """A program for clingo whose answer sets are the arguments for the claims."""
        from delpasp.engine.asp_export import to_asp

        return to_asp(self._arena, list(map(self._cone.number, claims)))
