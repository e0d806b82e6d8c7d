"""Large arguments, long lines and countless arguments give short explanations, which say that they are cut."""

import delpasp
from benchmarks import families
from delpasp.render.explanation import explain


def agent_for(clauses):
    return delpasp.parse("".join(f"{clause}.\n" for clause in clauses))


def long_line(length, replies=("t",)):
    rules = [f"s{i}. a{i} -< s{i}" for i in range(length + 1)]
    return agent_for([*replies, *rules, *(f"~a{i} -< s{i}, a{i + 1}, {x}" for i in range(length) for x in replies)])


def test_a_chain_of_10000_rules_shows_both_ends_and_json_has_it_all():
    why = agent_for(families.chain(10_000)[0]).query("a10000").explain()
    text = str(why)
    assert len(text.splitlines()) < 40
    assert "a10000 -< a9999" in text and "a1 -< a0" in text and "9,976 steps not shown" in text
    assert len(why.to_dict()["arguments"]["A1"]["steps"]) == 10_001
    assert "and 9,997 more rules" in why.to_dot()


def test_a_broken_chain_names_the_missing_fact_at_its_far_end():
    why = agent_for(families.chain(10_000)[0][1:]).query("a10000").explain()
    assert why.is_cut and len(str(why).splitlines()) < 40
    assert "No fact or rule gives a0." in str(why)


def test_a_line_deeper_than_the_stack_is_cut_and_can_be_shown_whole():
    agent = long_line(1500)
    for full in (False, True):
        why = agent.query("a0").explain(full)
        assert why.trees[0].mark == "U" and len(why.trees[0].graph) < 110
        assert "This explanation is cut short" in str(why) and "further defeaters not shown" in str(why)
    whole = explain(agent.program, None, ("a0",), limit=10_000)
    assert not whole.is_cut and len(whole.trees[0].graph) == 1501
    assert max(map(len, str(whole).splitlines())) < 140
    tree = agent.tree("a0 {a0 -< s0}")
    assert "1 further defeater not shown" in str(tree) and len(tree.to_dict()["nodes"]) == 1501


def test_a_tree_of_millions_of_nodes_is_cut():
    result = long_line(16, "uvw").query("a0")  # 3^16 lines
    for full, most in ((False, 110), (True, 450)):
        why = result.explain(full)
        assert why.is_cut and why.trees[0].mark == "U"
        assert sum(len(tree.graph) for tree in why.trees) < most


def test_of_countless_defeated_arguments_a_few_are_shown():
    why = agent_for(families.ladder_attacked(60)[0]).query("a60").explain()
    assert [tree.mark for tree in why.trees] == ["D"] * 5 and why.is_cut
    assert "There are more arguments for a60 than the 5 shown here. All are defeated." in str(why)


def test_countless_weak_attackers_leave_the_proof_whole():
    clauses = [*families.ladder(60)[0], "y", "hi: ~a60 -< y", "l: a60 -< a59, l60", "r: a60 -< a59, r60"]
    why = agent_for([*clauses, "hi > l", "hi > r"]).query("~a60").explain()
    assert not why.is_cut
    assert "Nothing defeats A1." in str(why) and "Not every attack on A1 that fails is listed." in str(why)


def test_of_countless_defeaters_a_few_are_shown():
    clauses = [*families.ladder(40)[0], "p -< not a40", "~a1 -< a0, l1, r1"]
    why = agent_for(clauses).query("p").explain()
    assert why.answer == "yes" and why.is_cut and len(why.trees[0].graph.succ[0]) == 12


def test_an_argument_without_defeaters_is_preferred_as_the_proof():
    why = agent_for(["u", "v", "w", "p -< u", "~p -< u, v", "p -< u, v, q", "q -< w", "q -< u"]).query("p").explain()
    assert len(why.trees[0].graph) == 1


def test_a_branch_that_is_too_hard_to_mark_is_cut_and_does_not_hold_up_the_rest():
    easy = ["u", "p -< not q, not a0", "q -< u"]
    line = [f"a{i} -< u, not a{i + 1}" for i in range(900)]
    why = agent_for([*easy, *line]).query("p").explain(full=True)
    assert [str(argument.claim) for _, argument in why.trees[0].graph.nodes(data="argument")] == ["p", "q"]
    assert why.is_cut and "further defeaters not shown" in str(why)
