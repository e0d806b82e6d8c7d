"""Everything that is shown about one answer, gathered before any of it is put into words or pictures."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from delpasp.dialectics.arguments import BATCH, Arg
from delpasp.engine.dispute import Answer, Criteria, Dispute
from delpasp.engine.excerpts import Bounds, bounded_tree, is_unchallenged, room_for
from delpasp.explain.citations import steps_to
from delpasp.explain.gaps import Lack, what_lacks
from delpasp.explain.names import Names
from delpasp.explain.reasons import Attack, Reason, Reasons
from delpasp.explain.suggestions import nearest_names
from delpasp.knowledge.program import Program
from delpasp.language.clauses import Argument, Clause
from delpasp.language.spelling import Literal
from delpasp.language.terms import Lit
from delpasp.limits import check_time

if TYPE_CHECKING:
    import networkx

PROOF_LIMIT, FULL_LIMIT = 100, 400
"""About how many nodes are shown, unless the user sets a limit."""


class Side(NamedTuple):
    """The case for the query, or for its complement."""

    claim: Literal
    trees: Sequence[networkx.DiGraph[int]]
    has_more: bool
    """Whether arguments that belong here are left out."""
    lack: Lack | None
    """Why there is no argument, if there is none."""


@dataclass
class Account:
    program: Program
    literal: Literal
    answer: Answer
    full: bool
    limit: int
    sides: list[Side] = field(default_factory=list)
    """The warranted side comes first, and its first tree is the one that warrants it."""
    names: Names = field(default_factory=Names)
    steps: dict[Argument, list[Clause]] = field(default_factory=dict)
    """Each argument's rules and facts, from its claim to its evidence."""
    reasons: dict[Attack, Reason] = field(default_factory=dict)
    suggestions: Sequence[str] = ()

    @property
    def trees(self) -> list[networkx.DiGraph[int]]:
        return [tree for side in self.sides for tree in side.trees]

    @property
    def is_cut(self) -> bool:
        """Whether the limit kept out a part of the proof, or with `full` anything at all."""
        nodes = (node for tree in self.trees for node in tree.nodes.values())
        return any(side.has_more or (side.lack and side.lack.cut) for side in self.sides) or any(
            node["cut"] or (self.full and node["unlisted"]) for node in nodes
        )


def gather(
    program: Program, criteria: Criteria, literal: Lit, answer: Answer | None, full: bool, limit: int | None
) -> Account:
    dispute = Dispute(program, criteria, literal[1:])
    answer = answer or dispute.answer(literal)
    account = Account(program, Literal(literal), answer, full, limit or (FULL_LIMIT if full else PROOF_LIMIT))
    if answer is Answer.UNKNOWN:
        account.suggestions = nearest_names(program, literal)
        return account
    account.sides = list(_sides(account, dispute))
    attacks = [attack for tree in account.trees for attack in _attacks(tree, account.names)]
    reasons = Reasons(dispute, program.policy.criteria if criteria is None else criteria, account.names)
    account.reasons = {attack: reasons.of(attack) for attack in dict.fromkeys(attacks)}
    numbered = {argument: arg for arg, argument in dispute.shown.items()}
    for argument in account.names:
        check_time()
        claim, rules = numbered[argument]
        account.steps[argument] = steps_to(dispute.cone, [claim], sorted(rules))
    return account


def _sides(account: Account, dispute: Dispute) -> Iterator[Side]:
    claim = dispute.cone.number(account.literal) ^ (account.answer is Answer.NO)
    most = max(2, account.limit // 20)
    roots: dict[int, list[Arg]] = {claim: []}
    if account.answer is not Answer.UNDECIDED:
        roots[claim].append(_winner(dispute, claim))
    if account.full or account.answer is Answer.UNDECIDED:
        for one in (claim, claim ^ 1):
            found = [*roots.get(one, ()), *islice(dispute.arguments.pools[one], most + 1)]
            roots[one] = list(dict.fromkeys(found))
    bounds, waiting = Bounds.of(account.limit), sum(min(most, len(some)) for some in roots.values())
    room = account.limit
    for one, some in roots.items():
        trees: list[networkx.DiGraph[int]] = []
        for root in some[:most]:  # A tree may take half of what is left, and the last one all of it.
            if trees and room <= 0:
                break
            share = max(4, room // min(2, waiting))
            is_winner = account.answer is not Answer.UNDECIDED and one == claim
            mark = "D" if not is_winner else None if trees else "U"
            tree = bounded_tree(dispute, root, full=account.full, bounds=bounds._replace(nodes=share), mark=mark)
            trees.append(tree)
            room -= sum(map(_size, trees[-1].nodes.values()))
            waiting -= 1
        literal = dispute.cone.literal(one)
        lack = None if some else what_lacks(account.program, literal, max(2, account.limit // 8))
        yield Side(literal, trees, len(some) > len(trees), lack)


def _winner(dispute: Dispute, claim: int) -> Arg:
    """An undefeated argument for a warranted claim. One that has no defeater at all makes the shortest proof."""
    pool = dispute.arguments.pools[claim]
    if pool.is_complete and len(pool.known) == 1:
        return pool.known[0]
    unchallenged = (one for one in pool.known[:BATCH] if is_unchallenged(dispute, one))
    return next(unchallenged, None) or next(dispute.undefeated(dispute.line(), claim)).attacker


def _size(node: dict[str, Any]) -> int:
    return sum(map(room_for, [node["argument"], *(one.argument for one in node["rejected"])]))


def _attacks(tree: networkx.DiGraph[int], names: Names) -> Iterator[Attack]:
    """Every attack that is shown. This names the arguments, those of the tree itself first."""
    arguments = {number: node["argument"] for number, node in tree.nodes.items()}
    names.include(arguments.values())
    for parent, child, edge in tree.edges(data=True):
        yield Attack(arguments[child], arguments[parent], edge["point"])
    for number, node in tree.nodes.items():
        rejected = node["rejected"]
        names.include(one.argument for one in rejected)
        yield from (Attack(one.argument, arguments[number], one.point) for one in rejected)
