"""Whether the client's changes can have altered a line, so that it need not reason afresh about each of many deniers.

Say that J has the deniers `~p {~p -< m1; m1 -< b1}`, `~p {~p -< m2; m2 -< b2}` and so on, and the client has just
learned `k1` and `~m1 -< b1, k1`. The only literals with new arguments are `k1` and `~m1`. The second denier could be
attacked by `p` or `~m2`, which are not among them, so it is still a denier. That takes the same time to find for any
number of deniers. In any doubt, the answer is that the line may have changed.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from delpasp.engine.dispute import Dispute, Node
from delpasp.knowledge.program import Program
from delpasp.language.clauses import Argument, Clause
from delpasp.language.directives import Exemption, Prefer, Statement
from delpasp.language.terms import Lit, complement, has_locals, is_ground
from delpasp.session.reach import consequences, meets_strict_rules, ranging_rules
from delpasp.stackless import reachable

_EFFORT = 100
"""Beyond so many literals for one change, or nodes for one line, reasoning afresh is likely to be quicker."""


def attacking_claims(argument: Argument) -> Iterator[Lit]:
    """All that could attack an argument, if there were no strict rules."""
    for rule in argument.rules:
        yield from (complement(rule.head), *rule.assumed)


class Disturbance:
    """What has changed since one version of a program. It only grows."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._is_total = bool(program.outline.aggregates or ranging_rules(program))
        self._facts: set[Lit] = set()
        self._claims: set[Lit] = set()
        """The literals that may have new arguments."""
        self._lost: set[Clause] = set()
        self._compared: set[Clause] = set()
        """One rule of each argument that a changed `#prefer` names."""

    def spares(self, end: Node | None, now: Dispute) -> bool:
        """Whether the line to a denier, which was losing in the first version, surely is in the dispute's too."""
        self._catch_up(now)
        if end is None or self._is_total:
            return False
        line = end.path
        # A node marked U depends on all of its children, and one marked D on a single denier.
        pending = line.copy()
        for node in pending:
            if len(pending) > len(line) + _EFFORT or self._disturbs(node.argument, node.mark):
                return False
            if node.mark == "U":
                children = zip(range(_EFFORT + 1), node.children(), strict=False)
                pending += [child for _, child in children if child not in line]
            elif node not in line and (denier := node.denier()):
                pending.append(denier)
        return True

    def _disturbs(self, argument: Argument, mark: str) -> bool:
        heads, attackers = [rule.head for rule in argument.rules], list(attacking_claims(argument))
        if any(has_locals(one) or meets_strict_rules(self._program, one) for one in (*heads, *attackers)):
            return True
        if not (self._lost.isdisjoint(argument.rules) and self._facts.isdisjoint([*heads, *attackers])):
            return True
        return mark == "U" and not (self._claims.isdisjoint(attackers) and self._compared.isdisjoint(argument.rules))

    def _catch_up(self, now: Dispute) -> None:
        if now.program is not self._program and not self._is_total:
            gained, lost = now.program.changes_since(self._program)
            self._program = now.program
            heads = [one.head for one in gained if isinstance(one, Clause)]
            is_known = all(map(self._note_gain, gained)) and all(map(self._note_loss, lost))
            self._is_total = not (is_known and self._spread(heads, now))

    def _note_gain(self, statement: Statement) -> bool:
        """False for a change that could do anything."""
        if isinstance(statement, Exemption):
            return statement.directive == "except" and self._note_loss(statement.clause)
        if not isinstance(statement, Clause):
            return self._note_loss(statement)
        if statement.is_ground_fact:
            self._facts.add(statement.head)
            return not meets_strict_rules(self._program, statement.head)
        return statement.is_ground and not statement.strict

    def _note_loss(self, statement: Statement) -> bool:
        if isinstance(statement, Prefer):
            self._compared.update(statement.first.rules[-1:], statement.second.rules[-1:])
            return True
        if isinstance(statement, Clause) and statement.is_ground and not statement.strict:
            self._lost.add(statement)
            return True
        return False

    def _spread(self, heads: Iterable[Lit], now: Dispute) -> bool:
        starts = dict.fromkeys(heads)
        seen: set[Lit] = set()
        for literal in reachable(starts, lambda one: consequences(one, now)):
            if literal not in starts and (len(seen) > _EFFORT or not is_ground(literal)):
                return False
            seen.add(literal)
        self._claims |= seen
        return True
