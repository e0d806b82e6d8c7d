"""Comparing rules whatever their variables are called, and in whatever order their conditions stand."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence

from delpasp.language.terms import Binding, Lit, Var, match, substitute, subterms, variables
from delpasp.limits import check_time


def _silhouettes(head: Lit, conditions: Sequence[Lit]) -> dict[Lit, Lit]:
    """Each literal with its variables replaced by what renaming keeps: a place in the head, or where they occur."""
    fixed = {var: (None, n) for n, var in enumerate(variables(head))}  # No term holds None.
    blank = dict.fromkeys(variables(*conditions), (None, -1)) | fixed
    if len(blank) == len(fixed):
        return {literal: substitute(literal, fixed) for literal in (head, *conditions)}
    uses: dict[Var, int] = dict.fromkeys(blank, 0)
    for condition in set(conditions):
        form = hash(substitute(condition, blank))
        for position, term in enumerate(subterms(condition)):
            if type(term) is Var:
                uses[term] += hash((form, position))
    colours = {var: (blank[var], uses[var]) for var in blank}
    return {literal: substitute(literal, colours) for literal in (head, *conditions)}


def outline(head: Lit, conditions: Sequence[Lit]) -> Hashable:
    """A value that is the same for all variants of a rule, and for hardly any other rule."""
    silhouettes = _silhouettes(head, conditions)
    return silhouettes[head], frozenset(Counter(map(silhouettes.get, set(conditions))).items())


def are_variants(first: Sequence[Lit], second: Sequence[Lit]) -> bool:
    """Whether two rules with one outline, each given as its head and then its conditions, differ only in names."""
    if first == second or _numbered(first) == _numbered(second):
        return True
    ours, theirs = _silhouettes(first[0], first[1:]), _silhouettes(second[0], second[1:])
    binding: Binding = {}
    return (
        len(variables(*first)) == len(variables(*second))
        and match(first[0], second[0], binding)
        and maps_onto(first[1:], second[1:], binding, ours.__getitem__, theirs.__getitem__)
    )


def _numbered(literals: Sequence[Lit]) -> Hashable:
    numbers = {var: (None, n) for n, var in enumerate(variables(*literals))}
    return tuple(substitute(literal, numbers) for literal in literals)


def _name(literal: Lit) -> Hashable:
    return literal[0], len(literal)


def maps_onto(
    patterns: Sequence[Lit],
    targets: Sequence[Lit],
    binding: Binding,
    kind_of_pattern: Callable[[Lit], Hashable] = _name,
    kind_of_target: Callable[[Lit], Hashable] = _name,
) -> bool:
    """Whether the binding can be extended so that the patterns become exactly the set of targets."""
    ordered, wanted = _linked(patterns, list(binding)), dict.fromkeys(targets)
    by_kind: dict[Hashable, list[Lit]] = {}
    for target in wanted:
        by_kind.setdefault(kind_of_target(target), []).append(target)
    hit: Counter[Lit] = Counter()

    def choices(done: int, binding: Binding) -> Iterator[Binding]:
        pattern = ordered[done]
        is_settled = all(var in binding for var in variables(pattern))
        for target in [substitute(pattern, binding)] if is_settled else by_kind.get(kind_of_pattern(pattern), ()):
            has_room = len(wanted) - len(hit) - (target not in hit) < len(ordered) - done
            if has_room and target in wanted and match(pattern, target, more := binding if is_settled else {**binding}):
                hit[target] += 1
                yield more
                hit[target] -= 1
                if not hit[target]:
                    del hit[target]

    if not ordered:
        return not wanted
    pending = [choices(0, binding)]
    while pending:
        check_time()
        extended = next(pending[-1], None)
        if extended is None:
            pending.pop()
        elif len(pending) == len(ordered):
            return True
        else:
            pending.append(choices(len(pending), extended))
    return False


def _linked(literals: Sequence[Lit], known: list[Var]) -> list[Lit]:
    """The literals in an order in which each shares a variable with an earlier one, wherever that can be."""
    users: dict[Var, list[Lit]] = {}
    for literal in literals:
        for var in variables(literal):
            users.setdefault(var, []).append(literal)
    ordered: dict[Lit, None] = {}
    pending = [*reversed(literals), *(user for var in known for user in users.pop(var, ()))]
    while pending:
        literal = pending.pop()
        ordered[literal] = None
        pending += [user for var in variables(literal) for user in users.pop(var, ())]
    return list(ordered)
