"""Each encoding by itself, on facts written out here."""

from delpasp.asp.solver import Solver, solve

MINIMAL = ("--heuristic=Domain", "--enum-mode=domRec")


def models(encodings, facts, options=()):
    return sorted(sorted(model) for model in solve(encodings, facts, 0, options))


TWO_WAYS = "claim(0). rule(0,0). body(0,1). rule(1,0). rule(2,1). defeasible(0..2)."


def test_an_argument_has_one_rule_for_each_literal_that_it_needs():
    assert models(("arguments",), TWO_WAYS) == [[0, 2], [1]]


def test_no_argument_rests_on_a_circle():
    assert models(("arguments",), "claim(0). rule(0,0). body(0,1). rule(1,1). body(1,0). defeasible(0..1).") == []


def test_no_argument_is_incoherent():
    for flaw in (
        "opposite(0,1).",
        "assumes(0,1).",
        "strict(9,5). body(9,1). refuted(5).",
        "strict(9,5). body(9,1). opposite(5,0).",
    ):
        assert models(("arguments",), TWO_WAYS + flaw) == [[1]]


def test_minimal_drops_a_rule_that_a_strict_rule_makes_needless():
    facts = "claim(0). rule(0,0). body(0,1). rule(1,0). body(1,1). rule(2,1). defeasible(0). defeasible(2)."
    assert models(("arguments",), facts) == [[0, 2], [2]]
    assert models(("arguments", "minimal"), facts, MINIMAL) == [[2]]


def test_smallest_ends_with_the_fewest_rules():
    assert Solver(("arguments", "smallest"), TWO_WAYS).models(0)[-1] == (1,)


def test_attackers_disagree_directly_or_through_strict_rules():
    facts = "point(0). candidate(1..4). opposite(0,1). strict(0,1). body(0,2). strict(1,5). body(1,0;1,3). refuted(5)."
    assert models(("attacks",), facts) == [[1], [2], [3]]


def test_specificity_gives_the_sets_that_activate_one_side_alone():
    def counter_examples(candidates, a, b):
        facts = f"candidate({candidates}). claim(a,0). claim(g,0). claim(b,9). body(0,{a}). body(1,{b})."
        return models(("specificity",), facts + "rule(a,0,0). rule(b,1,9). rule((a;b;g),2,2). body(2,1).")

    assert counter_examples("1", a=1, b=2) == []
    assert counter_examples("1;2", a=2, b=1) == [[2]]


def test_a_defeat_is_proper_at_any_point_and_fails_only_at_all_of_them():
    # Argument 0 has the points 1 and 2. Of its attackers, 3 beats one, 4 loses to one, and 5 loses to both.
    facts = "claim(0,0). claim(1..2,1). claim(3..5,3). claim(6,6). sub(1..2,0). disagree(3,1). assumes(0,6)."
    shown = set(Solver(("defeats",), facts + "prefers(3,1). prefers(1,4). prefers(1..2,5).").pairs())
    assert shown == {("attacks", 3, 0), ("proper", 3, 0), ("proper", 6, 0), ("weak", 5, 0)}
