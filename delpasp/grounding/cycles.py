"""Rules that can fire only on a cycle of facts, such as those that keep an order from running in a circle.

Let `t` be the transitive closure of `e`. For `~t(Y, X) <- e(X, Y)` to clash with `t(Y, X)`, there must be a link from X
to Y and a path back. One pass over the `e` facts shows that there is none, where deriving `t` would take their square.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from delpasp.grounding.recursion import is_recursive
from delpasp.knowledge.program import Program
from delpasp.language.operators import COMPUTED
from delpasp.language.terms import Lit, Term
from delpasp.limits import check_time

Stretch = tuple[str, bool]
"""A binary predicate, and whether a path takes it from its first argument to its second."""


def lacks_its_cycle(program: Program, conditions: Sequence[Lit]) -> bool:
    """True only if Π cannot satisfy the conditions, because they run in a circle and the facts beneath them do not."""
    for n, literal in enumerate(conditions):
        if len(literal) == 3 and any(map(is_recursive, program.predicate(literal[0]).schematic)):
            back = _path([*conditions[:n], *conditions[n + 1 :]], literal[2], literal[1])
            stretches = None if back is None else _stretches_beneath(program, [(literal[0], True), *back])
            if stretches and _is_acyclic(program, stretches):
                return True
    return False


def _path(conditions: Sequence[Lit], start: Term, end: Term) -> list[Stretch] | None:
    """A shortest way through the binary conditions."""
    binary = [one for one in conditions if len(one) == 3 and one[0] not in COMPUTED]
    paths: dict[Term, list[Stretch]] = {start: []}
    pending = [start]
    for term in pending:
        for name, first, second in binary:
            for is_forwards, here, there in ((True, first, second), (False, second, first)):
                if here == term and there not in paths:
                    paths[there] = [*paths[term], (name, is_forwards)]
                    pending.append(there)
    return paths.get(end)


def _stretches_beneath(program: Program, stretches: Iterable[Stretch]) -> list[Stretch] | None:
    """Stretches whose facts make a path for each literal that Π derives for these. None if some rule needs no path."""
    found = list(dict.fromkeys(stretches))
    for name, is_forwards in found:
        predicate = program.predicate(name)
        if predicate.function:
            return None
        for rule in predicate.rules():
            if rule.strict and len(rule.head) == 3:
                path = _path(rule.body, rule.head[1], rule.head[2])
                if not path:
                    return None
                beneath = dict.fromkeys((other, way == is_forwards) for other, way in path)
                found += [one for one in beneath if one not in found]
    return found


def _is_acyclic(program: Program, stretches: Iterable[Stretch]) -> bool:
    from graphlib import CycleError, TopologicalSorter

    before: dict[Term, list[Term]] = {}
    for name, is_forwards in stretches:
        check_time()
        for fact in program.predicate(name).stored_facts():
            if len(fact) == 3:
                before.setdefault(fact[1 + is_forwards], []).append(fact[2 - is_forwards])
    try:
        TopologicalSorter(before).prepare()
    except CycleError:
        return False
    return True
