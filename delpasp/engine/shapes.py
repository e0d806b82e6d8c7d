"""The shape of a query's whole cone: everything that its answer depends on, without the names of the literals."""

from __future__ import annotations

from collections.abc import Hashable

from delpasp.grounding.grounder import Grounder
from delpasp.language.operators import COMPUTED
from delpasp.language.terms import Lit, complement

MAX_SHAPE = 400


def shape_of(grounder: Grounder, query: Lit, hubs: set[Lit]) -> Hashable | None:
    """Queries with equal shapes have equal answers. None for a large cone, or one that a `#prefer` speaks of.

    Literals are numbered as they are met. For each, the shape says whether it is a fact, which literal is its
    complement, and which instances of which clauses derive it. The clause fixes an instance's arrow and priorities.
    `hubs` collects the literals that have too many rules of their own, so that those are found only once.
    """
    preferences = grounder.program.preferences
    has_preferences = bool(preferences)
    predicates, feeds = grounder.predicates, grounder.program.outline.feeds
    literals = [query, complement(query)]
    numbers = {literals[0]: 0, literals[1]: 1}
    tokens: dict[Lit, int] = {}
    shape: list[Hashable] = []

    def number(literal: Lit) -> int:
        found = numbers.setdefault(literal, len(literals))
        if found == len(literals):
            literals.append(literal)
        return found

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
