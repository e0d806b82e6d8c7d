"""How far a recursion has to go, so that a search in a large graph can head straight for the start.

With `r(Y) -< e(a, Y)` and `r(Y) -< r(X), e(X, Y), not out(Y)`, a walk back from `r(z)` fans out over the whole graph
before it meets `a`. A breadth-first search over the bare `e` facts is a hundred times quicker than grounding them, and
gives each literal a *floor*: no derivation of it is shallower. Conditions other than the link are left out, so one
with a floor may still have no derivation. One that the search does not reach has none.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache, partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

from delpasp.errors import ProgramError
from delpasp.grounding.memo import Memo
from delpasp.grounding.recursion import UNREACHED, has_plain_arguments, is_recursive
from delpasp.grounding.tabling import Evaluator
from delpasp.knowledge.facts import Goal
from delpasp.knowledge.predicate import Predicate
from delpasp.knowledge.program import Program
from delpasp.language.clauses import Clause
from delpasp.language.operators import COMPUTED
from delpasp.language.terms import Lit, Term
from delpasp.limits import check_time

MIN_LINKS = 40
"""A smaller graph has so few paths that clingo can be given all of it."""
_MIN_FAN = 1.2
"""With fewer links into each node, as in a chain or a tree, the walk back stays narrow by itself."""
_MAX_LAYERS = 3
"""A link is looked for beneath so many layers of rules. Each layer multiplies the rules to look at."""
_KEPT_SEARCHES = 4
"""A session asks about the same start again and again, and each search takes memory for every node."""


class Link(NamedTuple):
    """The facts along which a rule moves an argument, and the places in them that it moves from and to."""

    name: str
    size: int
    source: int
    target: int


class Trail(NamedTuple):
    """A recursion that moves the argument at one place along some links, and passes the others on."""

    place: int
    links: tuple[Link, ...]


Distances = dict[Term, int]
_searches: WeakKeyDictionary[Predicate, dict[tuple[Link, ...], Callable[[frozenset[Term]], Distances]]]
_searches = WeakKeyDictionary()
"""They last as long as the facts of their links stay the same, and serve every query until then."""


class Trails:
    """The floors for one grounder. Each is worked out only after `follow`, so that small disputes never pay for one."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self.of: Memo[tuple[str, int], Trail | None] = Memo(lambda key: _trail(evaluator.state.program, *key))
        """By a literal's name and length."""
        self.followed: dict[Goal, Distances | None] = {}

    def _goal(self, literal: Lit) -> tuple[Trail, Goal] | None:
        trail = self.of[literal[0], len(literal)]
        return trail and (trail, (*literal[: trail.place], None, *literal[trail.place + 1 :]))

    def follow(self, literal: Lit) -> bool:
        """Find the floors of the literal and its like. False if its predicate has no trail."""
        found = self._goal(literal)
        if not found:
            return False
        (trail, goal), state = found, self._evaluator.state
        if goal not in self.followed:
            self.followed[goal] = None
            with suppress(ProgramError):  # The built-in that failed may be one that this query never needs.
                steps = [rule for rule in state.predicates[goal[0]].schematic if len(rule.head) == len(goal)]
                first = self._evaluator.answers_without(goal, filter(is_recursive, steps))
                starts = frozenset(one[trail.place] for one in first)
                state.reads.note_all([(link.name, *[None] * (link.size - 1)) for link in trail.links])
                self.followed[goal] = _search(state.program, trail.links)(starts)
        return self.followed[goal] is not None

    def floor(self, literal: Lit) -> int | None:
        """At least how many defeasible rules lie along a branch of each derivation. None if that is not known."""
        found = self._goal(literal) if self.followed else None
        distances = found and self.followed.get(found[1])
        if not found or distances is None:
            return None
        state = self._evaluator.state
        state.reads.note(found[1])
        predicate = state.predicates[literal[0]]
        distance = distances.get(literal[found[0].place])
        return UNREACHED if distance is None else distance + (not (predicate.blocks or predicate.has_strict_rules))


def _trail(program: Program, name: str, size: int) -> Trail | None:
    predicate = program.predicate(name)
    moves = [_move(program, rule) for rule in predicate.schematic if len(rule.head) == size and is_recursive(rule)]
    places = {move and move[0] for move in moves}
    if len(places) != 1 or not (place := places.pop()) or predicate.function:
        return None
    links = tuple(dict.fromkeys(link for move in moves if move for link in move[1]))
    blocks = [(block, link) for link in links for block in program.predicate(link.name).blocks]
    if sum(block.size for block, _ in blocks) < MIN_LINKS or any(
        (name, n) in program.outline.open for n in range(size)
    ):
        return None
    counts = [block.branching(tuple(n in (0, link.target) for n in range(link.size))) for block, link in blocks]
    fan = sum(rows for rows, _ in counts) / max([1, *(keys for _, keys in counts)])
    return Trail(place, links) if fan >= _MIN_FAN else None


def _move(program: Program, rule: Clause) -> tuple[int, list[Link]] | None:
    head = rule.head
    inner, *others = (one for one in rule.body if one[0] == head[0] and len(one) == len(head))
    moved = [n for n, term in enumerate(inner) if term != head[n]]
    if rule.strict or others or len(moved) != 1 or not (has_plain_arguments(head) and has_plain_arguments(inner)):
        return None
    links = _links(program, rule.body, inner[moved[0]], head[moved[0]], (head[0],))
    return None if links is None else (moved[0], links)


def _links(
    program: Program, body: Iterable[Lit], source: Term, target: Term, above: tuple[str, ...]
) -> list[Link] | None:
    """Facts of which one joins the two terms if the body holds, also beneath a rule such as `r(X, Y) <- e(Y, X)`."""
    for one in body:
        predicate = program.predicate(one[0])
        if source not in one or target not in one or one[0] in COMPUTED or one[0] in above or len(above) > _MAX_LAYERS:
            continue
        link = Link(one[0], len(one), one.index(source), one.index(target))
        rules = [rule for rule in predicate.schematic if len(rule.head) == len(one)]
        beneath = [_links(program, r.body, r.head[link.source], r.head[link.target], (*above, one[0])) for r in rules]
        if not (predicate.function or predicate.ground or None in beneath):
            return [link, *(other for links in beneath for other in links or ())]
    return None


def _search(program: Program, links: tuple[Link, ...]) -> Callable[[frozenset[Term]], Distances]:
    links = tuple(link for link in links if program.predicate(link.name).blocks)
    caches = [_searches.setdefault(program.predicate(link.name), {}) for link in links]
    search = caches[0].get(links) if caches else None
    if search is None or any(cache.get(links) is not search for cache in caches):
        following: dict[Term, list[Term]] = {}
        for name, size, source, target in links:
            check_time()
            for fact in program.predicate(name).stored_facts():
                if len(fact) == size:
                    following.setdefault(fact[source], []).append(fact[target])
        search = lru_cache(_KEPT_SEARCHES)(partial(_distances, following))
        for cache in caches:
            cache[links] = search
    return search


def _distances(following: dict[Term, list[Term]], starts: Iterable[Term]) -> Distances:
    distances = dict.fromkeys(starts, 0)
    pending = list(distances)
    for node in pending:
        distance = distances[node] + 1
        for other in following.get(node, ()):
            if other not in distances:
                distances[other] = distance
                pending.append(other)
    return distances
