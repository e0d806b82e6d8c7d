"""What the client thinks at one moment of a session: its introspection."""

from __future__ import annotations

from functools import cached_property
from itertools import islice

from delpasp.agent import Agent
from delpasp.dialectics import lines
from delpasp.dialectics.arguments import Arg
from delpasp.dialectics.defeat import Defeat
from delpasp.engine.dispute import Dispute
from delpasp.grounding.cone import Memo
from delpasp.knowledge.program import Program
from delpasp.language.clauses import Argument
from delpasp.session import obstacles
from delpasp.session.messages import Attack, Case, case_of, read_claim, texts

Line = tuple[Argument, ...]

_DENIERS_AT_ONCE = 100
"""Any further deniers are found once these are dealt with."""


class View:
    def __init__(self, agent: Agent, query: str) -> None:
        self.agent = agent
        self.query = query

    def __reduce__(self) -> tuple[object, ...]:
        return View, (self.agent, self.query)

    def of(self, program: Program) -> View:
        return self if program is self.agent.program else View(self.agent.with_program(program), self.query)

    @cached_property
    def dispute(self) -> Dispute:
        return Dispute(self.agent.program, self.agent.criteria, read_claim(self.query)[1:])

    @cached_property
    def found(self) -> Memo[Argument, Arg | None]:
        return Memo(self.dispute.find)

    def release(self) -> None:
        """Free what has been worked out, which can be worked out again."""
        for name in ("dispute", "found"):
            vars(self).pop(name, None)

    def follow(self, line: Line, *, losing: bool = False) -> lines.Line | None:
        """The line in the client's tree, if it is one. If it must be `losing`, each objection on it must be U."""
        followed = self.dispute.line()
        for argument in line:
            move = self._move(followed, argument)
            if move is None:
                return None
            followed.push(move)
            if losing and len(followed) % 2 == 0 and self.dispute.warrant.denier(followed):
                return None
        return followed

    def _move(self, line: lines.Line, argument: Argument) -> Defeat | None:
        found = self.found[argument]
        move = found and (self.dispute.defeats.defeat(found, line.last) if line.moves else lines.opening(found))
        return move if move and not line.excludes(move) else None

    def is_losing(self, line: Line) -> bool:
        """Whether it is a line with every argument from the expert marked D, and every other marked U."""
        followed = self.follow(line, losing=True)
        return followed is not None and (len(line) % 2 == 0 or self.dispute.warrant.denier(followed) is not None)

    def deniers(self, line: Line) -> list[Argument]:
        followed = self.follow(line)
        found = islice(self.dispute.deniers(followed), _DENIERS_AT_ONCE) if followed else ()
        return [self.dispute.shown[defeat.attacker] for defeat in found]

    def defeat(self, attacker: Argument, target: Argument) -> Defeat | None:
        first, second = self.found[attacker], self.found[target]
        return self.dispute.defeats.defeat(first, second) if first and second else None

    def points(self, attacker: Argument, target: Argument) -> list[Argument]:
        """Where preferences could matter, which is nowhere for an attack on an assumption."""
        first, second, defeats = self.found[attacker], self.found[target], self.dispute.defeats
        if not (first and second) or defeats.denies_assumption(first.claim, second):
            return []
        return [self.dispute.shown[point] for point in defeats.points(first.claim, second)]

    def case(self, argument: Argument) -> Case:
        found = self.found[argument]
        return case_of(argument, (found and obstacles.support(self.dispute.cone, found)) or ())

    def attack(self, attacker: Argument, point: Argument) -> Attack:
        clauses = obstacles.disagreement(self.dispute.cone, attacker.claim, point.claim)
        return Attack(self.case(point), texts(clauses or ()))

    def deciding_attack(self, attacker: Argument, target: Argument) -> Attack | None:
        defeat = self.defeat(attacker, target)
        return self.attack(attacker, self.dispute.shown[defeat.point]) if defeat and defeat.point else None
