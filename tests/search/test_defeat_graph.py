"""`defeats.lp` and the comparisons that feed it, against the pairwise definitions and the naive evaluator."""

from itertools import product
from unittest.mock import patch

import pytest
from arenas import arena_of, claims, plain
from hypothesis import given
from oracle import Oracle
from strategies import any_ground, programs, tangled

from delpasp.dialectics.specificity import Specificity
from delpasp.search import cuts


@pytest.mark.parametrize("steps", [1, 100])
@given(programs(any_ground) | programs(tangled))
def test_clingo_finds_the_defeats_that_the_search_finds_pair_by_pair(steps, program):
    arena, oracle = arena_of(program), Oracle(program)
    with patch.object(cuts, "STEPS_PER_PAIR", steps):
        graph = arena.warrant.crowds.graph(arena.warrant.crowds.listing(claims(arena, oracle).values()))
    for target in graph.arguments:
        defeats = graph.defeats(target)
        assert defeats == list(arena.defeats_of(target))
        kinds = {attacker: oracle.defeat(attacker, plain(arena, target)) for attacker in oracle.arguments}
        assert {plain(arena, one.attacker): one.kind for one in defeats} == {x: k for x, k in kinds.items() if k}


@pytest.mark.parametrize("tokens", [False, True])
@given(programs(tangled))
def test_the_shortcuts_agree_with_the_definition_of_specificity(tokens, program):
    arena, oracle = arena_of(program), Oracle(program)
    pools = [pool for claim in claims(arena, oracle).values() if (pool := list(arena.pools.of[claim])[:5])]
    defined = Specificity(arena.cone, tokens)
    for these, those in product(pools[:4], repeat=2):
        together = cuts.Cuts(these, defined)
        for b in those:
            passing, is_sure = together.as_specific(b, 2 ** len(these) - 1)
            assert is_sure
            for number, a in enumerate(these):
                expected = oracle.specificity(plain(arena, a), plain(arena, b), tokens)
                assert defined.holds(a, b) == arena.specificity(tokens).holds(a, b) == expected
                assert bool(passing >> number & 1) == expected
