"""The forms of a recursion, and the direction in which to follow one.

`within(U, H) <- within(U, G), part_of(G, H)` can decide `within(ann, top)` by climbing from ann, or by going down
through every part of top. Going from the goal is the default. Where the links branch less the other way, the ground
goal is answered from the wider goal `within(ann, _)`.
"""

from __future__ import annotations

from collections.abc import Iterator

from delpasp.knowledge.facts import Mode
from delpasp.knowledge.outline import names_read
from delpasp.knowledge.program import Program
from delpasp.language.clauses import Clause
from delpasp.language.operators import IS
from delpasp.language.terms import Lit, Var, variables
from delpasp.stackless import reachable

UNREACHED = 1 << 60
"""The floor of a literal that has no derivation; see `trails`."""


def wider_mode(program: Program, name: str, size: int) -> Mode | None:
    """The places to keep in a ground goal, if it is better to forget the others."""
    for rule in program.predicate(name).schematic:
        for inner in rule.body:
            if inner[0] != name or not len(inner) == len(rule.head) == size:
                continue
            kept = tuple(
                n == 0 or (type(a) is Var and a is b) for n, (a, b) in enumerate(zip(inner, rule.head, strict=True))
            )
            is_open = any((name, n) in program.outline.open for n in range(size))
            if not 1 < sum(kept) < size or is_open or any(one[0] == IS for one in rule.body):
                continue
            links = [one for one in rule.body if not program.predicate(one[0]).has_rules]
            if any(0 < 1.5 * _branching(program, link, inner) < _branching(program, link, rule.head) for link in links):
                return kept
    return None


def _branching(program: Program, link: Lit, known: Lit) -> float:
    """How many facts fit the link on average, once the variables of another literal are known. 0 if none helps."""
    bound = set(variables(known))
    mode = tuple(bound.issuperset(variables(term)) for term in link)
    blocks = program.predicate(link[0]).blocks
    if not blocks or all(mode) or bound.isdisjoint(variables(link)):
        return 0
    rows, keys = map(sum, zip(*(block.branching(mode) for block in blocks), strict=True))
    return float(rows / max(1, keys))


def names_needed(program: Program, name: str) -> list[str]:
    """Those in the bodies of the rules for a name. What stands under `not` is left out."""
    return names_read(literal for rule in program.predicate(name).rules() for literal in rule.body)


def names_beneath(program: Program, name: str) -> Iterator[str]:
    """The name, and all that its rules rest on, nearest first."""
    return reachable([name], lambda one: names_needed(program, one))


def is_recursive(rule: Clause) -> bool:
    """Whether the rule has its own predicate in its body."""
    return any(_is_like(literal, rule.head) for literal in rule.body)


def _is_like(literal: Lit, other: Lit) -> bool:
    return literal[0] == other[0] and len(literal) == len(other)


def is_transitive(rule: Clause) -> bool:
    """Whether the rule only joins two paths, as `t(X, Z) <- t(X, Y), t(Y, Z)` does, passing on other arguments."""
    head = rule.head
    if len(rule.body) != 2 or not all(_is_like(one, head) for one in rule.body) or not has_plain_arguments(head):
        return False
    middle = [variable for variable in variables(*rule.body) if variable not in head]
    if len(middle) != 1:
        return False
    places = [[n for n, term in enumerate(one) if term != head[n]] for one in rule.body]
    is_split = all(len(moved) == 1 and one[moved[0]] is middle[0] for one, moved in zip(rule.body, places, strict=True))
    return is_split and places[0] != places[1]


def is_symmetric(rule: Clause) -> bool:
    """Whether the rule is `t(X, Y) <- t(Y, X)`."""
    head = rule.head
    return len(head) == 3 and rule.body == ((head[0], head[2], head[1]),) and has_plain_arguments(head)


def has_plain_arguments(literal: Lit) -> bool:
    """Whether each argument is a variable of its own."""
    return list(literal[1:]) == variables(literal)
