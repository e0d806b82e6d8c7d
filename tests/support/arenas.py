"""Reaching inside the engine, for the tests of its definitions and its search."""

from contextlib import contextmanager
from unittest.mock import patch

from agreement import literals
from oracle import argument_of

import delpasp
from delpasp.language.parser import parse_literal
from delpasp.search import game, pools, warrant
from delpasp.search.arena import Arena


def arena_of(program):
    return Arena(delpasp.parse(program.text()).program)


def claims(arena, oracle):
    """Each literal that Π alone does not derive, and its number."""
    numbers = {literal: arena.cone.number(parse_literal(literal)) for literal in literals(oracle)}
    return {literal: claim for literal, claim in numbers.items() if not arena.cone.is_strict_truth[claim]}


def plain(arena, argument):
    """As the naive evaluator spells it."""
    return argument_of(arena.shown[argument])


@contextmanager
def learning(batch=1, small_support=500):
    """Treat small pools as large ones are treated: search them with learning, where they would be listed."""
    with patch.multiple(pools, BATCH=batch, SMALL_SUPPORT=small_support), patch.object(warrant, "CROWDED", 10**9):
        yield


@contextmanager
def playing(brief):
    """Treat every dispute as a crowded one, and with a low `brief` every position as a hard one."""
    with patch.object(warrant, "CROWDED", -1), patch.object(game, "BRIEF", brief):
        yield
