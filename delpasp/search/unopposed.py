"""What written rules derive where the program says nothing to the contrary. That is Datalog, and needs no cone.

In `a. b -< a. c -< b. d -< c. ~d -< a.` no clause has `~b` or `~c` for its head, so c is warranted as soon as it is
derived. d is opposed, and is left to the search. Only rules without variables count, and only if nothing
in the program could deny what they have under `not`.
"""

from __future__ import annotations

from delpasp import stats
from delpasp.grounding.chaining import derive
from delpasp.grounding.grounder import Grounder
from delpasp.knowledge.predicate import NOTHING
from delpasp.language.terms import Lit, complement
from delpasp.limits import check_time


class Unopposed:
    """Each literal is looked at once, for all later queries."""

    def __init__(self, grounder: Grounder) -> None:
        self._grounder = grounder
        self._seen: set[Lit] = set()
        self._derived: set[Lit] = set()

    def derives(self, goal: Lit) -> bool:
        grounder, seen = self._grounder, self._seen
        predicates, feeds, note = grounder.predicates, grounder.program.outline.feeds, grounder.reads.note
        pending, rules = [goal], []
        for literal in pending:
            note(literal)
            if literal in seen:
                continue
            seen.add(literal)
            if not len(seen) % 1024:
                check_time()
            predicate = predicates[literal[0]]
            if predicate.blocks and predicate.has(literal):
                self._derived.add(literal)
            elif predicate.ground and not (predicate.schematic or predicate.exemptions):
                note(other := complement(literal))
                if predicates[other[0]] is NOTHING and not (literal[0] in feeds and grounder.is_watched(literal[0])):
                    for rule in predicate.ground.get(literal, ()):
                        if not (rule.assumed and any(grounder.heads(one[0]) for one in rule.assumed)):
                            rules.append((rule, literal, rule.body))
                            pending += rule.body
        if rules:
            stats.counts["ground rules"] += len(rules)
            self._derived.update(derive(rules, self._derived))
        return goal in self._derived
