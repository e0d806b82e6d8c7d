"""A proof that an argument is U which does not go through the orders in which its objections can come.

Where k objections can each follow any of the others' answers, the tree has k! lines. But suppose that each objection
has an answer which no line can exclude: a proper defeater of its own, or one that nothing can follow. Then every line
ends with an answer, whatever the order.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import filterfalse, islice
from typing import NamedTuple

from delpasp.dialectics.arguments import Arg
from delpasp.dialectics.closure import Closure
from delpasp.dialectics.defeat import Defeats
from delpasp.dialectics.lines import Exclusion, Line, opening
from delpasp.grounding.memo import Memo
from delpasp.limits import check_time
from delpasp.search.pools import Pools

MAX_PAIRS = 1000
_ATTEMPTS = 20


class Pairing(NamedTuple):
    answers: list[Arg]
    excluded: dict[Arg, Exclusion]
    """The objections that need no answer, because the line excludes them."""


class Defeaters(NamedTuple):
    proper: list[Arg]
    blocking: list[Arg]


class _TooMany(Exception):
    pass


class Pairer:
    def __init__(self, arguments: Pools, defeats: Defeats) -> None:
        self._arguments = arguments
        self._defeats = defeats
        self.defeaters: Memo[Arg, Defeaters] = Memo(self._listed)
        self.is_exposed: Memo[Arg, bool] = Memo(
            lambda answer: not all(self.defeaters[one].proper for one in self.defeaters[answer].blocking)
        )
        """Whether a defeater that has no answer could block it. Such an answer is taken last."""
        self.is_discordant: Memo[tuple[Arg, Arg], bool] = Memo(
            lambda pair: Closure(arguments.cone).add(pair[0].rules | pair[1].rules) is not None
        )

    def _listed(self, target: Arg) -> Defeaters:
        pools = [self._arguments.of[claim] for claim in self._defeats.attacks[target]]
        if not all(pool.is_complete or (pool.most <= MAX_PAIRS and list(islice(pool, MAX_PAIRS))) for pool in pools):
            raise _TooMany
        defeats = [d for pool in pools for a in pool if (d := self._defeats.defeat(a, target))]
        return Defeaters(*([one.attacker for one in defeats if one.is_proper == kind] for kind in (True, False)))

    def pair(self, line: Line) -> Pairing | Arg | None:
        """Answers for the line's last argument; or else the objection to it that leads to one with no answer left."""
        unfit: set[Arg] = set()
        try:
            for _ in range(_ATTEMPTS):
                known = len(unfit)
                result = _Attempt(self, line, unfit).run()
                if len(unfit) == known:
                    return result
        except _TooMany:
            pass
        return None


class _Attempt:
    """One greedy try. The answers that turn out to spoil it are added to `unfit`, and the next try avoids them."""

    def __init__(self, pairer: Pairer, line: Line, unfit: set[Arg]) -> None:
        self._unfit = unfit
        defeaters, is_exposed = pairer.defeaters, pairer.is_exposed
        self._line, self._defeaters, self._is_discordant = line, defeaters, pairer.is_discordant
        self._answers: Memo[Arg, list[Arg]] = Memo(
            lambda objection: sorted(filter(self._is_new, defeaters[objection].proper), key=is_exposed.__getitem__)
        )
        self._defenders = deque([line.last])
        """Those whose objections are still to be looked at."""
        self._answered: dict[Arg, Arg] = {}
        """Each proper answer, and the one objection that it is kept for."""
        self._matched: set[Arg] = set()
        self._proper_only: dict[Arg, None] = {}
        """Objections that have only come as proper defeaters, and so may be answered by a blocking one."""
        self._excluded: dict[Arg, Exclusion] = {}
        self._opener: dict[Arg, Arg] = {}
        """For each live objection, the direct objection that led to it."""

    def run(self) -> Pairing | Arg | None:
        while True:
            while self._defenders:
                if stuck := self._defend(self._defenders.popleft()):
                    return self._give_up(stuck)
            last_words = {objection: self._last_word(objection) for objection in self._proper_only}
            unanswered = [objection for objection, word in last_words.items() if word is None]
            if not unanswered:
                return self._checked(list(dict.fromkeys(filter(None, last_words.values()))))
            if stuck := next(filterfalse(self._match, unanswered), None):
                return self._give_up(stuck)

    def _give_up(self, stuck: Arg) -> Arg:
        """The answers that let this objection in are unfit, unless it came directly."""
        if self._opener[stuck] != stuck:
            letting_in = (one for one in self._answered if any(stuck in kind for kind in self._defeaters[one]))
            self._unfit.update(one for one in letting_in if self._may_follow(one, stuck))
        return self._opener[stuck]

    def _may_follow(self, defender: Arg, objection: Arg) -> bool:
        """An answer always comes straight after its own objection, which the next one must be coherent with."""
        before = self._answered.get(defender)
        return not (before and before.claim != objection.claim and self._is_discordant[before, objection])

    def _is_new(self, answer: Arg) -> bool:
        return answer not in self._unfit and not self._line.contains(answer.rules)

    def _defend(self, defender: Arg) -> Arg | None:
        """Take on its objections. Gives one that can be given no answer."""
        check_time()
        if len(self._answered) > MAX_PAIRS:
            raise _TooMany
        before = self._answered.get(defender)
        opener = before and self._opener[before]

        def is_open(objection: Arg) -> bool:
            if not self._may_follow(defender, objection):
                return False
            if objection not in self._opener and objection not in self._excluded:
                if exclusion := self._line.excludes(opening(objection)):
                    self._excluded[objection] = exclusion
                else:
                    self._opener[objection] = opener or objection
            return objection in self._opener

        proper, blocking = (filterfalse(self._matched.__contains__, kind) for kind in self._defeaters[defender])
        self._proper_only.update(dict.fromkeys(filter(is_open, proper)))
        if opener is None and self._line.needs_proper:
            return None
        return next(filterfalse(self._match, filter(is_open, blocking)), None)

    def _match(self, objection: Arg) -> bool:
        self._matched.add(objection)
        self._proper_only.pop(objection, None)
        moved = _augment(objection, self._answers.__getitem__, self._answered)
        self._defenders += moved
        return bool(moved)

    def _last_word(self, objection: Arg) -> Arg | None:
        """A blocking answer with no proper defeater. It ends its line, so any number of objections can share it."""
        spare = filterfalse(self._answered.__contains__, self._defeaters[objection].blocking)
        return next((one for one in spare if not self._defeaters[one].proper and self._is_new(one)), None)

    def _checked(self, last_words: list[Arg]) -> Pairing | None:
        """The pairing, if no answer could be incoherent with its side or lie within an earlier move."""
        line, answers = self._line, list(self._answered)
        side, earlier = len(line) - 1, [*answers, *self._matched]
        unfit = {*_within(answers, earlier, 1), *_within(last_words, earlier, 0)}
        if (blamed := line.conflict(side, answers)) is not None:
            culprits = [{answer for answer in answers if rule in answer.rules} for rule in sorted(blamed)]
            unfit |= min((group for group in culprits if group), key=len)
        else:
            unfit.update(word for word in last_words if line.conflict(side, [*answers, word]) is not None)
        self._unfit |= unfit
        return None if unfit else Pairing([*answers, *last_words], self._excluded)


def _augment(objection: Arg, answers: Callable[[Arg], list[Arg]], answered: dict[Arg, Arg]) -> list[Arg]:
    """Match one more objection, moving others to other answers if need be. Gives the answers that changed hands."""
    wanted_by: dict[Arg, Arg] = {}
    gives_up: dict[Arg, Arg | None] = {objection: None}
    pending = [objection]
    for seeker in pending:
        for answer in answers(seeker):
            if answer in wanted_by:
                continue
            wanted_by[answer] = seeker
            if answer not in answered:
                moved = [answer]
                while earlier := gives_up[wanted_by[moved[-1]]]:
                    moved.append(earlier)
                answered.update((one, wanted_by[one]) for one in moved)
                return moved
            gives_up[answered[answer]] = answer
            pending.append(answered[answer])
    return []


def _within(answers: Iterable[Arg], moves: Iterable[Arg], allowed: int) -> Iterator[Arg]:
    """The answers whose rules all lie in more than the allowed number of the moves."""
    holders: dict[int, list[Arg]] = {}
    for move in moves:
        for rule in move.rules:
            holders.setdefault(rule, []).append(move)
    for answer in answers:
        fewest = min((holders.get(rule, []) for rule in answer.rules), key=len)
        if sum(answer.rules <= other.rules for other in fewest) > allowed:
            yield answer
