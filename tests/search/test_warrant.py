"""No pruning may change a mark, at the root or below it. That is stronger than equal answers."""

import pytest
from agreement import check_answers, check_arguments
from arenas import arena_of, claims, learning, plain, playing
from hypothesis import given
from oracle import Oracle
from strategies import any_ground, crowded, duelling, entangled, layered, programs

import delpasp


def check_marks(program, oracle):
    arena = arena_of(program)

    def found(moves):
        return [plain(arena, move.attacker) for move in moves]

    for literal, claim in claims(arena, oracle).items():
        expected = {root for root in oracle.arguments_for(literal) if oracle.mark([root]) == "U"}
        by_size = found(arena.undefeated(arena.line(), claim, by_size=True))
        assert set(found(arena.undefeated(arena.line(), claim))) == set(by_size) == expected
        assert [len(rules) for rules, _ in by_size] == sorted(len(rules) for rules, _ in expected)
        for root in list(arena.pools.of[claim])[:3]:
            line = [plain(arena, root)]
            deniers = {child for child in oracle.children(line) if oracle.mark([*line, child]) == "U"}
            assert set(found(arena.deniers(arena.line(root)))) == deniers


@pytest.mark.parametrize("limits", [(1, 500), (2, 0), (1, 5), (64, 500)])
@given(programs(layered) | programs(any_ground))
def test_learning_loses_no_undefeated_argument(limits, program):
    oracle = Oracle(program)
    with learning(*limits):
        agent = delpasp.parse(program.text())
        check_answers(agent, oracle)
        check_arguments(agent, oracle)
        check_marks(program, oracle)


@pytest.mark.parametrize("brief", [0, 100])
@given(programs(any_ground) | programs(duelling) | programs(crowded) | programs(entangled))
def test_the_game_gives_the_marks_of_the_tree(brief, program):
    oracle = Oracle(program)
    with playing(brief):
        check_answers(delpasp.parse(program.text()), oracle)
        check_marks(program, oracle)


@pytest.mark.parametrize("clash, answer", [("", "yes"), ("~u <- k, m.", "undecided")])
def test_two_answers_that_clash_only_through_a_strict_rule_cannot_share_a_line(clash, answer):
    program = f"""u. v. w. x. k -< u. m -< u. {clash}
        p -< x. ~p -< v. ~p -< w. p -< v, k. p -< w, m."""
    with playing(0):
        assert delpasp.parse(program).query("p").answer == answer


def test_objections_in_any_order_are_settled_without_walking_the_orders():
    pairs = "".join(f"f{i}. g{i}. p -< f{i}. ~p -< f{i}, g{i}. " for i in range(40))
    assert delpasp.parse(pairs).query("p").answer == "undecided"
    assert delpasp.parse(pairs + "h. ~p -< h.").query("p").answer == "no"
