"""Everything that is shown about one answer, gathered before any of it is put into words or pictures."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from delpasp.engine.dispute import Answer, Criteria, Dispute, Node
from delpasp.explain.crux import Crux, find_crux
from delpasp.explain.excerpts import EFFORT, Bounds, excerpt, room_for
from delpasp.explain.gaps import Lack, what_lacks
from delpasp.explain.names import ArgumentNames
from delpasp.explain.probes import Probe
from delpasp.explain.reasons import Reason, reason_in
from delpasp.explain.rulings import Challenge, Referee, Ruling
from delpasp.explain.suggestions import nearest_names
from delpasp.knowledge.program import Program
from delpasp.language.clauses import Argument, Clause
from delpasp.language.spelling import Literal
from delpasp.language.terms import Lit, complement
from delpasp.limits import check_time

if TYPE_CHECKING:
    import networkx

PROOF_LIMIT, FULL_LIMIT = 100, 400
"""About how many nodes are shown, unless the user sets a limit."""


class ShownSide(NamedTuple):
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
    reason: Reason
    deciding: Argument | None
    """The root of the tree that the reason is about."""
    sides: list[ShownSide] = field(default_factory=list)
    """The warranted side comes first, and its first tree is the one that warrants it. A last one may be for a literal
    whose want of an argument is the reason."""
    names: ArgumentNames = field(default_factory=ArgumentNames)
    steps: dict[Argument, list[Clause]] = field(default_factory=dict)
    """Each argument's rules and facts, from its claim to its evidence."""
    rulings: dict[Challenge, Ruling] = field(default_factory=dict)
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
    limit = limit or (FULL_LIMIT if full else PROOF_LIMIT)
    crux = find_crux(dispute, literal, answer)
    reason = reason_in(dispute, literal, answer, crux, _gaps(limit))
    account = Account(program, Literal(literal), answer, full, limit, reason, crux.root.argument if crux else None)
    if answer is Answer.UNKNOWN:
        account.suggestions = nearest_names(program, literal)
        return account
    account.sides = list(_sides(account, dispute, crux))
    challenges = [challenge for tree in account.trees for challenge in _challenges(tree, account.names)]
    referee = Referee(dispute, account.names)
    account.rulings = {challenge: referee.ruling(challenge) for challenge in dict.fromkeys(challenges)}
    for argument in account.names:
        check_time()
        account.steps[argument] = list(Probe(dispute).steps(argument))
    return account


def _gaps(limit: int) -> int:
    return max(2, limit // 8)


def _sides(account: Account, dispute: Dispute, crux: Crux | None) -> Iterator[ShownSide]:
    claim = complement(account.literal) if account.answer is Answer.NO else account.literal
    most = max(2, account.limit // 20)
    roots: dict[Lit, list[Node]] = {}
    is_proof = not account.full and account.answer is not Answer.UNDECIDED
    for one in (claim,) if is_proof else (claim, complement(claim)):
        deciding = [crux.root] if crux and crux.root.argument.claim == one else []
        others = () if is_proof else map(dispute.root, islice(dispute.arguments_for(one), most + 1))
        roots[one] = list(dict.fromkeys([*deciding, *others]))
    bounds, waiting = Bounds.of(account.limit), sum(min(most, len(some)) for some in roots.values())
    room, lines = account.limit, [crux.line] if crux else []
    for one, some in roots.items():
        trees: list[networkx.DiGraph[int]] = []
        for root in some[:most]:  # A tree may take half of what is left, and the last one all of it.
            share = max(4, room // min(2, waiting))
            waiting -= 1
            # An undecided answer needed the mark of every root. Any other needed only the winner's.
            if (room > 0 or not trees) and (account.answer is Answer.UNDECIDED or root.settle(EFFORT)):
                trees.append(excerpt(root, bounds._replace(nodes=share), full=account.full, lines=lines))
                room -= sum(map(_size, trees[-1].nodes.values()))
        yield ShownSide(Literal(one), trees, len(some) > len(trees), None if some else _lack(account, one))
    followed = account.reason.lack
    if followed and followed.trail[0].literal not in roots:
        yield ShownSide(followed.trail[0].literal, [], False, followed)


def _lack(account: Account, claim: Lit) -> Lack:
    """The near misses of a claim do not bear on the answer unless the reason follows them, so only `full` has those."""
    followed = account.reason.lack
    if followed and followed.trail[0].literal == claim:
        return followed
    return what_lacks(account.program, claim, _gaps(account.limit)) if account.full else Lack((), (), False, ())


def _size(node: dict[str, Any]) -> int:
    return sum(map(room_for, [node["argument"], *(one.argument for one in node["rejected"])]))


def _challenges(tree: networkx.DiGraph[int], names: ArgumentNames) -> Iterator[Challenge]:
    """Every attack that is shown. This names the arguments, those of the tree itself first."""
    arguments = {number: node["argument"] for number, node in tree.nodes.items()}
    names.include(arguments.values())
    for parent, child, edge in tree.edges(data=True):
        yield Challenge(arguments[child], arguments[parent], edge["point"])
    for number, node in tree.nodes.items():
        rejected = node["rejected"]
        names.include(one.argument for one in rejected)
        yield from (Challenge(one.argument, arguments[number], one.point) for one in rejected)
