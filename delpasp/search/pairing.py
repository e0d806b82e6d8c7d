"""A proof that the side to move loses, which does not go through the orders in which its objections can come.

Take `p -< f1. ~p -< f1, g1.` and so on up to k. A line from an argument for ~p may bring the k arguments for p in any
order, so there are k! lines. But if each objection has a proper defeater of its own, which no other objection or answer
can exclude, then every line ends with an answer. Such answers are found as a matching. If there are too few, the
objection that is left without one is the best move to try. Here that is the one whose answer is the root.
"""

from __future__ import annotations

from collections.abc import Callable

from delpasp.grounding.memo import Memo
from delpasp.limits import check_time
from delpasp.search.bitsets import chosen, members
from delpasp.search.positions import GameState, Moves, Proof
from delpasp.stackless import Procedure, run

Refute = Callable[[GameState], int]
"""The arguments that the side to move needs for a short proof that it wins, or 0 if none is found."""


def pair(
    moves: Moves,
    position: GameState,
    refute: Refute,
    usable: Callable[[int], int] = lambda _: -1,
    widened: Callable[[int], int] = lambda objections: objections,
) -> Proof | int:
    """The proof, or else a move that leads to an objection with no answer.

    An objection's own answer must be among its `usable` arguments. `widened` may add to the objections that can come.
    """
    avoided = [0, 0]
    while True:
        attempt = _Matching(moves, position, refute, usable, widened, avoided)
        if not attempt.complete():
            return Proof(None, attempt.needs, moves.graph.everyone & ~position.mover)
        if direct := attempt.stuck[0] & attempt.direct[0] | attempt.stuck[1] & attempt.direct[1]:
            return next(option.move for option in moves.options(position) if direct >> option.move & 1)
        avoided = [avoided[0] | attempt.stuck[0] | attempt.stuck[1], avoided[1] | attempt.stuck[1]]


class _Matching:
    """One try. Pairs of bit sets hold the objections that come as blocking defeaters, and those that come as proper.

    An objection that has a short refutation needs no answer of its own, because nothing comes after that refutation.
    """

    def __init__(
        self,
        moves: Moves,
        position: GameState,
        refute: Refute,
        usable: Callable[[int], int],
        widened: Callable[[int], int],
        avoided: list[int],
    ) -> None:
        self._moves, self._refute, self._usable, self._widened, self._avoided = moves, refute, usable, widened, avoided
        self._objector, self._defender = position.mover, position.waiter
        self.direct = self._by_kind(position.last, moves.candidates(position) & position.mover)
        self._reached = list(self.direct)
        self.stuck = [0, 0]
        self.needs = 0
        self._answer: dict[int, int] = {}
        self._answered = 0
        self._users = [0] * len(moves.proper)
        """The objections that each answer is kept for. No two of them can be in one line."""
        self._used = 0
        self._refuted: dict[int, int] = {}
        self._answers = Memo(self._find_answers)
        self._tried: set[int] = set()
        """The answers that could not be freed since the matching last grew."""

    def _by_kind(self, target: int, objections: int) -> list[int]:
        proper = self._moves.proper[target]
        return [objections & ~proper, objections & proper]

    def _facing(self, objection: int, spent: int = 0) -> GameState:
        """The defender's turn after an objection, if nothing else had been played."""
        moves, is_blocking = self._moves, bool(self._reached[0] >> objection & 1)
        unused = ~moves.within[objection]
        objector = self._objector & unused & ~moves.discordant[objection]
        return GameState(objection, is_blocking, self._defender & unused & ~spent, objector)

    def complete(self) -> bool:
        """Deal with every objection that can come. True if some are left stuck."""
        done = [0, 0]
        while not any(self.stuck):
            new = self._reached[0] & ~done[0] | self._reached[1] & ~done[0] & ~done[1]
            done = list(self._reached)
            if new:
                turns = map(self._facing, members(new))
                for turn in sorted(turns, key=lambda turn: (self._moves.candidates(turn) & turn.mover).bit_count()):
                    self._deal_with(turn)
                    if self.stuck[0] & self.direct[0] | self.stuck[1] & self.direct[1]:
                        break
            elif self._refutations_stand():
                break
        return any(self.stuck)

    def _deal_with(self, turn: GameState) -> None:
        check_time()
        objection = turn.last
        if objection in self._answer:  # It was answered as a proper defeater, and now comes as a blocking one too.
            self._drop(objection)
        if needs := self._refute(turn):
            self._refuted[objection] = needs
        else:
            self._match(objection)

    def _match(self, objection: int) -> None:
        self._refuted.pop(objection, None)
        if run(self._augment(objection, 0)):
            self._tried.clear()
        else:
            self.stuck[not self._reached[0] >> objection & 1] |= 1 << objection

    def _refutations_stand(self) -> bool:
        """Whether no matched pair can take an argument that a refutation needs. Otherwise it is mended, or matched."""
        moves, answered = self._moves, self._answered
        taken = {
            objection: moves.within[objection] | moves.within[answer] | moves.discordant[answer]
            for objection, answer in self._answer.items()
        }
        all_taken = 0
        for bits in taken.values():
            all_taken |= bits
        self.needs, doubtful = self._used, []
        for objection, needs in self._refuted.items():
            check_time()
            if needs & all_taken and not (needs := self._refute(self._facing(objection, all_taken))):
                spent = 0
                for earlier in members(answered & ~moves.discordant[objection]):
                    spent |= taken[earlier]
                needs = self._refute(self._facing(objection, spent))
            self.needs |= needs
            doubtful += [] if needs else [objection]
        for objection in doubtful:
            self._match(objection)
        return not doubtful

    def _augment(self, objection: int, fixed: int) -> Procedure[bool]:
        """Give an objection an answer, moving one other objection to another answer if need be, and so on."""
        answers = self._answers[self._facing(objection)]
        for answer, following in answers:
            if not self._in_the_way(objection, answer, enough=1):
                self._keep(objection, answer, following)
                return True
        for answer, following in answers:
            if answer in self._tried:
                continue
            others = self._in_the_way(objection, answer, enough=2)
            if others.bit_count() == 1 and not others & fixed:
                self._tried.add(answer)
                other = others.bit_length() - 1
                earlier = self._drop(other)
                self._keep(objection, answer, [0, 0])
                if (yield self._augment(other, fixed | 1 << objection)):
                    self._keep(objection, answer, following)
                    return True
                self._drop(objection)
                self._keep(other, earlier, [0, 0])
        return False

    def _find_answers(self, turn: GameState) -> list[tuple[int, list[int]]]:
        """Each answer with the objections that can follow it, those that let in the fewest new ones first."""
        found = []
        usable = turn.mover & self._usable(turn.last)
        for _, _, answer, replies in self._moves.options(turn):
            if usable >> answer & 1:
                following = list(map(self._widened, self._by_kind(answer, replies & turn.waiter)))
                if not (following[0] & self._avoided[0] or following[1] & self._avoided[1]):
                    found.append((answer, following))
        return sorted(found, key=lambda entry: ((entry[1][0] | entry[1][1]) & ~self._reached[0]).bit_count())

    def _in_the_way(self, objection: int, answer: int, enough: int) -> int:
        """Matched objections whose pairs could exclude this answer, or whose answers this pair could exclude."""
        moves, around = self._moves, self._moves.graph.around[answer]
        together = self._answered & ~moves.discordant[objection]
        others = together & (around | self._users[answer])
        taken = around | moves.within[answer] | moves.discordant[answer] | moves.within[objection]
        if others.bit_count() < enough:
            for users in chosen(self._users, self._used & taken):
                if users & together and (others := others | users & together).bit_count() >= enough:
                    break
        return others

    def _keep(self, objection: int, answer: int, following: list[int]) -> None:
        self._answer[objection] = answer
        self._users[answer] |= 1 << objection
        self._answered |= 1 << objection
        self._used |= 1 << answer
        self._reached = [self._reached[0] | following[0], self._reached[1] | following[1]]

    def _drop(self, objection: int) -> int:
        answer = self._answer.pop(objection)
        self._answered &= ~(1 << objection)
        self._users[answer] &= ~(1 << objection)
        if not self._users[answer]:
            self._used &= ~(1 << answer)
        return answer
