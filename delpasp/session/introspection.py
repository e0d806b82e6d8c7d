"""What the client thinks at one moment of a session. The paper calls this introspection."""

from __future__ import annotations

from functools import cached_property
from itertools import islice

from delpasp.agent import Agent
from delpasp.engine.dispute import Dispute, Node
from delpasp.knowledge.program import Program
from delpasp.language.clauses import Argument, Clause
from delpasp.language.operators import AGGREGATES
from delpasp.language.terms import Lit
from delpasp.session.contents import case_of, texts
from delpasp.session.disturbance import Disturbance
from delpasp.session.messages import Attack, Case

ArgumentLine = tuple[Argument, ...]
"""The arguments of a line, from the justification down."""

_MANY_DENIERS = 8
"""For fewer, reasoning afresh after each change costs less than finding out what the change disturbs."""


class Introspection:
    """One version of the client, and its reasoning about a query."""

    def __init__(self, agent: Agent, query: Lit) -> None:
        self.agent, self.query = agent, query
        self._earlier: tuple[Introspection, Disturbance] | None = None

    def __reduce__(self) -> tuple[object, ...]:
        return Introspection, (self.agent, self.query)

    @cached_property
    def dispute(self) -> Dispute:
        return Dispute(self.agent.program, self.agent.criteria, self.query[1:])

    def after(self, program: Program) -> Introspection:
        if program is self.agent.program:
            return self
        later = Introspection(self.agent.with_program(program), self.query)
        later._earlier = self._earlier
        return later

    def release(self) -> None:
        """Free what has been worked out, which can be worked out again."""
        vars(self).pop("dispute", None)
        self._earlier = None

    def about(self, line: ArgumentLine) -> Introspection:
        """This, or an earlier one that has done the work, if no change since has disturbed a losing line."""
        if self._earlier:
            earlier, disturbance = self._earlier
            if earlier.agent is self.agent or disturbance.spares(earlier.losing(line), self.dispute):
                return earlier
            self._remember()
        return self

    def _remember(self) -> None:
        earlier = Introspection(self.agent, self.query)
        earlier.dispute = self.dispute
        self._earlier = earlier, Disturbance(self.agent.program)

    def losing(self, line: ArgumentLine) -> Node | None:
        """Its end, if it is a line with every argument from the expert marked D, and every other marked U."""
        node = end = self.dispute.follow(line)
        while node:
            # An argument above one that is marked U is marked D, so only the last of the expert's needs a look.
            if (node.depth % 2 or node is end) and node.mark != "DU"[node.depth % 2]:
                return None
            node = node.parent
        return end

    def deniers(self, line: ArgumentLine, most: int) -> list[Argument]:
        end = self.dispute.follow(line)
        found = [node.argument for node in islice(end.deniers(), most)] if end else []
        self._earlier = None
        if len(found) >= _MANY_DENIERS:
            self._remember()
        return found

    def holds(self, clause: Clause) -> bool:
        is_result = clause.head[0] in AGGREGATES
        return self.dispute.is_strict(clause.head) if is_result else self.agent.program.holds(clause)

    def order(self, first: Argument, second: Argument) -> str | None:
        """`>`, `<` or `=`, or None if either is no argument."""
        dispute = self.dispute
        return dispute.compare(first, second) if dispute.is_argument(first) and dispute.is_argument(second) else None

    def points(self, attacker: Argument, target: Argument) -> list[Argument]:
        """Where preferences could matter, which is nowhere for an attack on an assumption."""
        dispute = self.dispute
        return [] if dispute.denies_assumption(attacker.claim, target) else dispute.points(attacker.claim, target)

    def case(self, argument: Argument) -> Case:
        return case_of(argument, self.dispute.support(argument) or ())

    def attack(self, attacker: Argument, point: Argument) -> Attack:
        clash = self.dispute.disagreement(attacker.claim, point.claim)
        return Attack(self.case(point), texts(clash.clauses if clash else ()))

    def deciding_attack(self, attacker: Argument, target: Argument) -> Attack | None:
        defeat = self.dispute.defeat(attacker, target)
        return self.attack(attacker, defeat.point) if defeat and defeat.point else None
