"""A proof that an argument is U which does not go through the orders in which its objections can come.

Where k objections can each follow any of the others' answers, the tree has k! lines. But if each objection has a proper
defeater of its own, which no line can exclude, then every line ends with an answer, whatever the order.
"""

from __future__ import annotations

from itertools import islice
from typing import NamedTuple

from delpasp.dialectics.arguments import Arg, Arguments
from delpasp.dialectics.defeat import Defeat, Defeats
from delpasp.dialectics.lines import Exclusion, Line
from delpasp.grounding.cone import Memo
from delpasp.limits import check_time

MAX_PAIRS = 1000


class Pairing(NamedTuple):
    answers: list[Arg]
    excluded: dict[Arg, Exclusion]
    """The objections that need no answer, because the line excludes them."""


class Pairer:
    def __init__(self, arguments: Arguments, defeats: Defeats) -> None:
        self._arguments = arguments
        self._defeats = defeats
        self._defeaters: Memo[Arg, dict[Arg, Defeat] | None] = Memo(self._listed)
        self._proper: Memo[Arg, list[Defeat]] = Memo(
            lambda target: [defeat for defeat in (self._defeaters[target] or {}).values() if defeat.is_proper]
        )

    def _listed(self, target: Arg) -> dict[Arg, Defeat] | None:
        pools = [self._arguments.pools[claim] for claim in self._defeats.attacks[target]]
        if not all(pool.is_complete or (pool.most <= MAX_PAIRS and list(islice(pool, MAX_PAIRS))) for pool in pools):
            return None
        return {defeat.attacker: defeat for defeat in self._defeats.defeaters(target)}

    def pair(self, line: Line) -> Pairing | Arg | None:
        """Answers for the line's last argument; or else an objection that has none left, if that is why not."""
        defenders, seen = [line.last], set[Arg]()
        used, excluded = {line.last}, dict[Arg, Exclusion]()
        for defender in defenders:
            check_time()
            defeaters = self._defeaters[defender]
            if defeaters is None or len(defenders) > MAX_PAIRS:
                return None
            for objection in sorted(defeaters.keys() - seen, key=hash):
                if defender is defenders[0] and line.needs_proper and not defeaters[objection].is_proper:
                    continue
                seen.add(objection)
                if exclusion := line.excludes(defeaters[objection]._replace(is_proper=True)):
                    excluded[objection] = exclusion
                    continue
                answers = (defeat.attacker for defeat in self._proper[objection])
                answer = next((one for one in answers if one not in used and not line.contains(one.rules)), None)
                if answer is None:
                    return objection
                used.add(answer)
                defenders.append(answer)
        answers_only = defenders[1:]
        is_coherent = line.conflict(len(line) - 1, answers_only) is None
        if not is_coherent or _any_repeats(answers_only, [*answers_only, *(seen - excluded.keys())]):
            return None
        return Pairing(answers_only, excluded)


def _any_repeats(answers: list[Arg], moves: list[Arg]) -> bool:
    """Whether an answer's rules all lie in another of the moves."""
    holders: dict[int, list[Arg]] = {}
    for move in moves:
        for rule in move.rules:
            holders.setdefault(rule, []).append(move)
    return any(
        sum(answer.rules <= other.rules for other in min((holders[rule] for rule in answer.rules), key=len)) > 1
        for answer in answers
    )
