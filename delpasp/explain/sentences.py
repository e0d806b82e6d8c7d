"""An account in plain sentences."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from delpasp.engine.dispute import ROOT, Answer, Condition, Rejected
from delpasp.explain.account import Account, ShownSide
from delpasp.explain.citations import Citation, cite
from delpasp.explain.gaps import Gap, Lack, Miss
from delpasp.explain.names import ArgumentNames
from delpasp.explain.rulings import Challenge
from delpasp.explain.wording import counted, listed
from delpasp.language.clauses import Argument
from delpasp.language.operators import COMPUTED
from delpasp.language.spelling import Literal
from delpasp.language.terms import complement

if TYPE_CHECKING:
    import networkx

T = TypeVar("T")

_MAX_INDENT = 6


class Sentence(NamedTuple):
    text: str
    indent: int = 0


class Passage(NamedTuple):
    """Sentences, and the tree that they are about, if there is one."""

    sentences: list[Sentence]
    tree: networkx.DiGraph[int] | None = None


def heading(account: Account) -> str:
    return f"{account.literal}: {account.answer.upper()}"


def verdict(account: Account) -> str:
    literal = account.literal
    if account.answer is Answer.UNDECIDED:
        return f"Neither {literal} nor {Literal(complement(literal))} is warranted."
    winner: Argument = account.trees[0].nodes[ROOT]["argument"]
    opening = "The query" if account.answer is Answer.YES else f"Its complement, {winner.claim},"
    if not winner.rules:
        return f"{opening} follows from facts and strict rules alone, so nothing can defeat it."
    return f"{opening} is warranted, because the argument {account.names[winner]} for it ends up undefeated."


def cut_notice(account: Account) -> list[str]:
    if not account.is_cut:
        return []
    exact = " The marks take account of what is not shown." if account.trees else ""
    return [f"This explanation is cut short; a --limit above {account.limit:,} shows more.{exact}"]


def passages(account: Account) -> Iterator[Passage]:
    if account.answer is not Answer.UNKNOWN:
        yield Passage([Sentence(verdict(account))])
    told: set[Challenge] = set()
    for side in account.sides:
        if side.lack and not side.lack.gaps:
            yield Passage([Sentence(f"There is no argument for {side.claim}.")])
        elif side.lack:
            yield Passage(list(_lack(account, side.lack)))
        elif account.full or account.answer is Answer.UNDECIDED:
            yield Passage([Sentence(_tally(account, side))])
        for tree in side.trees:
            yield Passage(list(_story(account, tree, told)), tree)


def _tally(account: Account, side: ShownSide) -> str:
    number = len(side.trees)
    is_warranted = side is account.sides[0] and account.answer is not Answer.UNDECIDED
    if side.has_more:
        outcome = "" if is_warranted else " All are defeated."
        return f"There are more arguments for {side.claim} than the {number:,} shown here.{outcome}"
    if number == 1:
        return f"There is one argument for {side.claim}{'' if is_warranted else ', and it is defeated'}."
    return f"There are {number:,} arguments for {side.claim}{'' if is_warranted else ', and each is defeated'}."


def _story(account: Account, tree: networkx.DiGraph[int], told: set[Challenge]) -> Iterator[Sentence]:
    """Each node, its children, and then its other attackers. A ruling is given the first time that it comes up."""
    pending = [(ROOT, 0, False)]
    while pending:
        number, depth, is_done = pending.pop()
        node = tree.nodes[number]
        argument, indent = node["argument"], min(depth, _MAX_INDENT)
        name = account.names[argument]
        if is_done:
            for rejected in node["rejected"]:
                yield from _rejected(account, argument, rejected, indent + 1, told)
            if node["unlisted"] and (node["rejected"] or not node["cut"]):
                yield Sentence(f"Not every attack on {name} that fails is listed.", indent + 1)
            continue
        if number != ROOT:
            parent = next(tree.predecessors(number))
            edge = tree.edges[parent, number]
            attack = Challenge(argument, tree.nodes[parent]["argument"], edge["point"])
            role = "Objection" if depth % 2 else "Reply"
            yield Sentence(f"{role}: {_attack(account, attack, edge['kind'])}. {_standing(tree, number, name)}", indent)
            yield from _ruling(account, attack, indent + 1, told)
        elif argument.rules:
            yield Sentence(f"{name} argues for {argument.claim}. {_standing(tree, number, name)}")
        pending += [(number, depth, True), *((child, depth + 1, False) for child in reversed([*tree.succ[number]]))]


def _standing(tree: networkx.DiGraph[int], number: int, name: str) -> str:
    node, children = tree.nodes[number], len(tree.succ[number])
    if node["mark"] == "D":
        return f"{name} is defeated{'' if children else ' by an argument that is not shown'}."
    if node["cut"]:
        return f"{name} stands, as every defeater is defeated, including those not shown."
    if children:
        return (
            f"{name} stands, as {'its defeater is' if children == 1 else f'its {children:,} defeaters are'} defeated."
        )
    return f"Nothing defeats {name}{'' if number == ROOT else ' in this line'}."


def _attack(account: Account, attack: Challenge, kind: str | None) -> str:
    attacker, target, point = attack
    verb = {"proper": "properly defeats", "blocking": "blocks", None: "attacks"}[kind]
    where = f"at {point.claim}" if point else "at an assumption"
    return f"{account.names[attacker]}, for {attacker.claim}, {verb} {account.names[target]} {where}"


def _ruling(account: Account, attack: Challenge, indent: int, told: set[Challenge]) -> Iterator[Sentence]:
    if attack not in told:
        told.add(attack)
        ruling = account.rulings[attack]
        yield from (Sentence(one.text, indent) for one in (ruling.conflict, ruling) if one)


def _rejected(
    account: Account, target: Argument, rejected: Rejected, indent: int, told: set[Challenge]
) -> Iterator[Sentence]:
    attack = Challenge(rejected.argument, target, rejected.point)
    words = _attack(account, attack, rejected.kind)
    if rejected.condition:
        yield Sentence(f"Excluded: {words}, but {why_excluded(rejected, account.names)}.", indent)
    elif attack not in told:
        yield Sentence(f"Too weak: {words}, but does not defeat it.", indent)
    yield from _ruling(account, attack, indent + 1, told)


def why_excluded(rejected: Rejected, names: ArgumentNames) -> str:
    earlier = listed(names[argument] for argument in rejected.earlier)
    if rejected.condition is Condition.BLOCKING:
        return "a blocking defeater cannot answer a blocking one"
    if rejected.condition is Condition.REPEATS:
        return f"its rules are already in the line, in {earlier}"
    return f"it is not coherent with {earlier}, on its own side"


def _lack(account: Account, lack: Lack) -> Iterator[Sentence]:
    for number, gap in enumerate(lack.gaps):
        indent = min(number, 1)
        yield Sentence(f"There is no argument for {gap.literal}{_cause(gap)}", indent)
        for miss in gap.misses:
            yield Sentence(_miss(account, miss), indent + 1)
            yield from (Sentence(str(step), indent + 2) for step in abridged(miss.steps, account.limit))
        if gap.more:
            yield Sentence(f"Not shown: {counted(gap.more, 'more rule')}.", indent + 1)
        for step in abridged(gap.steps, account.limit):
            yield Sentence(str(step), indent + 1)
    if lack.missing:
        yield Sentence(f"No fact or rule gives {listed(lack.missing, joint='or')}.", 1)


def _cause(gap: Gap) -> str:
    if gap.misses:
        return f". The closest {'rules are' if len(gap.misses) > 1 else 'rule is'}:"
    if gap.clash is None:
        return ": no fact or rule has it as its head."
    other = Literal(complement(gap.clash))
    if gap.is_refuted:
        return f": facts and strict rules give {other}, by:"
    clash = f"assumes not {gap.clash} and yet gives it" if gap.is_assumed else f"gives both {gap.clash} and {other}"
    return f": every derivation is incoherent. This one {clash}:"


def _miss(account: Account, miss: Miss) -> str:
    lacks = [one for one in miss.lacks if one[0] not in COMPUTED]
    fails = [one for one in miss.lacks if one[0] in COMPUTED]
    faults = [
        *([f"lacks {listed(lacks)}"] if lacks else []),
        *([f"fails at {listed(fails)}"] if fails else []),
        *(f"assumes not {one}, though facts and strict rules give it" for one in miss.denied),
        *([miss.exception.after("is removed by an #except")] if miss.exception else []),
    ]
    instead = f" The data has {listed(miss.instead)}." if miss.instead else ""
    return (
        f"{cite(account.program, miss.rule)}, which {' and '.join(faults) or 'has no instance that applies'}.{instead}"
    )


def derivation(account: Account, argument: Argument) -> list[Citation | str]:
    """An argument's steps with their places. The middle of a long one is left out."""
    steps = abridged(account.steps[argument], account.limit)
    return [step if isinstance(step, str) else cite(account.program, step) for step in steps]


def abridged(steps: Sequence[T], limit: int) -> list[T | str]:
    most = max(6, limit // 4)
    if len(steps) <= most + 1:
        return list(steps)
    note = f"... {counted(len(steps) - most, 'step')} not shown; the JSON format has them all"
    return [*steps[: most - most // 3], note, *steps[-(most // 3) :]]
