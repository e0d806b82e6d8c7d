"""The game by itself, on random graphs that are more crowded than a small program's, against plain minimax."""

from functools import cache
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from hypothesis import given
from strategies import programs

from delpasp.search import game
from delpasp.search.bitsets import bitset, members
from delpasp.search.positions import GameState


def graphs(rng):
    """Two camps that mostly block each other, with a few proper defeats, sub-arguments and clashes anywhere."""
    count = rng.randint(6, 13)
    numbers, odds = range(count), rng.choice((0.15, 0.3, 0.45))

    def pairs(most):
        return {(rng.randrange(count), rng.randrange(count)) for _ in range(rng.randint(0, most))}

    across = [(x, a) for x in numbers for a in numbers if x % 2 < a % 2]
    proper = {(x, a)[:: 1 if rng.random() < 0.85 else -1] for x, a in across if rng.random() < odds} | pairs(2)
    defeats = proper | {pair for x, a in across for pair in ((x, a), (a, x)) if pair[::-1] not in proper} - pairs(12)
    inside, clashes = {(a, a) for a in numbers} | pairs(3), {pair for pair in pairs(5) if pair[0] != pair[1]}

    def table(edges):
        return [bitset(source for source, target in edges if target == a) for a in numbers]

    return SimpleNamespace(
        arguments=numbers,
        everyone=bitset(numbers),
        proper=table(proper),
        defeaters=table(defeats),
        within=table(inside).__getitem__,
        around=table({pair[::-1] for pair in inside}),
        discordant=table(clashes | {pair[::-1] for pair in clashes}).__getitem__,
    )


@pytest.mark.parametrize("brief", [0, 3, 100])
@given(programs(graphs))
def test_each_outcome_holds_wherever_it_says_that_it_does(brief, graph):
    @cache
    def winning(last, needs_proper, mover, waiter):
        return {
            move
            for move in members((graph.proper if needs_proper else graph.defeaters)[last] & mover)
            if not winning(
                move,
                not graph.proper[last] >> move & 1,
                waiter & ~graph.within(move),
                mover & ~graph.within(move) & ~graph.discordant(move),
            )
        }

    played = game.Game(graph, lambda: None)
    for root in graph.arguments:
        others = graph.everyone & ~graph.within(root)
        position = GameState(root, False, others, others & ~graph.discordant(root))
        with patch.object(game, "BRIEF", brief):
            denier, needs, lacks = played.outcome(position)
        worst = [needs, graph.everyone & ~lacks]
        if denier is None:
            assert not winning(*position) and not winning(root, False, *reversed(worst))
        else:
            assert denier in winning(*position) and denier in winning(root, False, *worst)
