"""The shape of a query's whole cone: everything that its answer depends on, without the names of the literals.

`flies(tina)` and `flies(tweety)` have the same shape if both are chickens and neither is scared. One of them is then
argued out, and the other takes its answer.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable

from delpasp.errors import LimitError, ProgramError
from delpasp.grounding.grounder import Grounder
from delpasp.language.operators import COMPUTED
from delpasp.language.terms import Lit, complement
from delpasp.limits import check_time
from delpasp.search.arena import Criteria

MAX_SHAPE = 400
"""A cone with more literals than this seldom recurs, and the search may need only a small part of it."""
_MISSES, _CREDIT = 8, 100
"""A predicate is given up when its large cones outnumber the small ones by 8. Only 100 small ones are credited."""


class Shapes:
    """Shapes pay only for queries that rules with variables answer, and only while most of those cones are small."""

    def __init__(self, criteria: Criteria) -> None:
        self._is_off = not all(isinstance(criterion, str) for criterion in criteria or ())
        """A user's own criterion sees the names of the literals."""
        self._arities: dict[str, set[int]] = {}
        self._misses: Counter[str] = Counter()
        self.hubs: set[Lit] = set()
        """The literals that have too many rules of their own, so that those are found only once."""

    def of(self, grounder: Grounder, query: Lit) -> Hashable | None:
        name = query[0]
        if name not in self._arities:
            predicates = (grounder.program.predicate(one[0]) for one in (query, complement(query)))
            self._arities[name] = {len(rule.head) for predicate in predicates for rule in predicate.schematic}
        if self._is_off or len(query) not in self._arities[name] or self._misses[name] > _MISSES:
            return None
        try:
            shape = _shape(grounder, query, self.hubs)
        except (ProgramError, LimitError):  # The search may never reach the place that failed.
            check_time()
            shape = None
        self._misses[name] = max(-_CREDIT, self._misses[name] + (1 if shape is None else -1))
        return shape


def _shape(grounder: Grounder, query: Lit, hubs: set[Lit]) -> Hashable | None:
    """Queries with equal shapes have equal answers. None for a large cone, or one that a `#prefer` speaks of.

    Literals are numbered as they are met. For each, the shape says whether it is a fact, which literal is its
    complement, and which instances of which clauses derive it. The clause fixes an instance's arrow and priorities.
    """
    preferences = grounder.program.preferences
    has_preferences = bool(preferences)
    predicates, feeds = grounder.predicates, grounder.program.outline.feeds
    literals = [query, complement(query)]
    numbers = {literals[0]: 0, literals[1]: 1}
    tokens: dict[Lit, int] = {}
    shape: list[Hashable] = []

    def number(literal: Lit) -> int:
        if literal not in numbers:
            numbers[literal] = len(literals)
            literals.append(literal)
        return numbers[literal]

    for literal in literals:
        predicate = predicates[literal[0]]
        is_fact = literal[0] in COMPUTED or predicate.has(literal)
        shape.append(is_fact)
        if not (predicate.has_strict_rules if is_fact else predicate.has_rules):
            continue
        if literal in hubs or len(literals) > MAX_SHAPE or (has_preferences and preferences.about(literal)):
            return None
        instances = grounder.instances(literal)
        if not instances:
            continue
        uses = grounder.uses(literal) if not is_fact and literal[0] in feeds else ()
        if len(instances) + len(uses) > MAX_SHAPE // 4:
            hubs.add(literal)
            return None
        for _, body, assumed, source in instances:
            shape.append((id(source), *map(number, body)))
            for one in assumed:
                shape.append((tokens.setdefault(one, len(tokens)), *map(number, grounder.deniers(one))))
        if not is_fact:
            other = complement(literal)
            shape.append((None, number(other)) if grounder.heads(other[0]) else None)
            for instance in uses:
                number(instance[0])
    grounder.reads.note_all(literals)
    return tuple(shape)
