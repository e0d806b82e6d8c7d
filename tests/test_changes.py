"""Whatever is accepted loads again, and answers the same."""

import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import delpasp

STATEMENTS = [
    *("f(a).", "f(b).", "g(a).", "~g(b).", "~f(a).", "k: h(b).", "t(a).", "t(c).", "~t(b).", "~q(a).", "p(X)."),
    *("r1: p(X) -< f(X).", "r2: ~p(X) -< f(X), g(X).", "r3: p(X) -< t(X), not h(X).", "p(X) -< f(X).", "p(a) -< f(a)."),
    *("r1: q(X) -< t(X).", "q(X) <- g(X).", "q(a) <- g(a).", "~q(X) <- t(X), f(X).", "~p(X) <- h(X)."),
    *("r1 > r2.", "r2 > r1, r3.", "r3 > r2.", "has_priority((~p(X) -< f(X), g(X)), (p(X) -< f(X)))."),
    *(
        "#except p(X) -< f(X).",
        "#except p(a) -< f(a).",
        "#allow p(b) -< f(b).",
        "#except t(X).",
        "#except q(a) <- g(a).",
    ),
    *("#prefer p(a) {p(a) -< f(a)} > ~p(a) {~p(a) -< f(a), g(a)}.", "#criterion none.", "#criterion priority."),
    *("#prefer p(a) {p(a) -< f(a)} = ~p(a) {~p(a) -< f(a), g(a)}.", "#keep r1.", "#private r3.", "#private f/2."),
    *("#input f/1, g/1.", '#agent "one".', '#agent "two".', '#agreed p(a) by "x".', '#trust "x" > "y".', "f(a, b)."),
    *("~g(a) <- 0 = #count{X : f(X)}.", "n(N) <- N = #count{X : q(X)}.", "~h(b) <- f(X), X > 1.", "f(2)."),
]
QUERIES = [f"{name}({term})" for name in "fghpqt" for term in "abc"] + ["n(0)", "n(1)", "f(a, b)"]
statements = st.sampled_from(STATEMENTS)


def answers(agent):
    found = {}
    for query in QUERIES:
        with suppress(delpasp.ProgramError):  # A built-in fails, or a predicate is not mentioned any more.
            found[query] = agent.query(query).answer.replace("unknown", "undecided")
    return found


@example(
    written=[("main", '#agent "one".'), ("middle", '#agent "two".')],
    changes=[("retract", 0)],
    has_table=False,
    target="main.delp",
)
@given(
    written=st.lists(st.tuples(st.sampled_from(["main", "middle", "inner"]), statements), max_size=14),
    changes=st.lists(
        st.tuples(st.sampled_from(["add", "retract", "retract", "reload"]), statements | st.integers(0, 20))
    ),
    has_table=st.booleans(),
    target=st.sampled_from(["main.delp", "copy.delp", "lib/copy.delp"]),
)
def test_any_changes_to_any_files_survive_saving(written, changes, has_table, target):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "lib").mkdir()
        (folder / "t.csv").write_text("x\na\nb\n")
        paths = {"main": folder / "main.delp", "middle": folder / "lib/middle.delp", "inner": folder / "inner.delp"}
        table = '#table t from "t.csv". #input h/1.\nf(c). g(c).\n' * has_table
        paths["main"].write_text(f'#include "lib/middle.delp".\n{table}')
        paths["middle"].write_text('#include "../inner.delp".\n')
        paths["inner"].write_text('#include "main.delp".\n')
        agent = delpasp.load(paths["main"])
        for file, statement in written:
            before = paths[file].read_text()
            paths[file].write_text(f"{before}{statement}\n")
            try:
                agent = delpasp.load(paths["main"])
            except delpasp.ProgramError:
                paths[file].write_text(before)
        included = [paths["middle"].read_text(), paths["inner"].read_text()]
        known = [statement for _, statement in written] + ["f(c).", "t(a)."]
        for action, statement in [*changes, ("reload", 0)]:
            if action == "reload":
                agent.save(folder / target)
                again = delpasp.load(folder / target)
                assert (answers(again), again.program.settings.agent_name) == (
                    answers(agent),
                    agent.program.settings.agent_name,
                )
                agent = again
                continue
            known.append(known[statement % len(known)] if isinstance(statement, int) else statement)
            with suppress(delpasp.ProgramError):
                getattr(agent, action)(known[-1])
        assert [paths["middle"].read_text(), paths["inner"].read_text()] == included


def test_a_fact_on_which_a_built_in_fails_is_accepted_by_loading_too():
    agent = delpasp.parse("alarm <- temp(T), T > 40.  ~alarm <- off(S), sensor(S).")
    agent.add("temp(unknown).")
    assert delpasp.parse(agent.to_text()).query("temp(unknown)").answer == "yes"


@pytest.mark.parametrize(
    ("program", "change", "statement", "cause"),
    [
        ("p(1). ok. ~ok <- 0 = #count{X : p(X)}.", "retract", "p(1).", "contradict"),
        ("p(1). ok. ~ok <- 0 = #count{X : p(X)}.", "add", "#except p(X).", "contradict"),
        ("p(1). ~p(X). #except ~p(1).", "retract", "#except ~p(1).", "contradict"),
        ("p(1). n(N) <- N = #count{X : p(X)}.", "add", "p(2) -< true.", "rests on the defeasible rule"),
        ("pay(ann, 1).", "add", "#private pay/1.", "hides nothing"),
    ],
)
def test_a_change_that_would_not_load_is_refused(program, change, statement, cause):
    agent = delpasp.parse(program)
    with pytest.raises(delpasp.ProgramError, match=cause):
        getattr(agent, change)(statement)
    assert agent.to_text() == program


def test_a_condition_that_loses_its_last_fact_is_saved_as_an_input():
    agent = delpasp.parse("#input user/1. banned(bo). ok(P) -< user(P), not banned(P).")
    agent.retract("banned(bo).")
    agent.add("user(bo). fine(P) -< ok(P).")
    assert "#input banned/1." in agent.to_text()
    assert delpasp.parse(agent.to_text()).query("fine(bo)").answer == "yes"


def test_rows_that_would_be_a_slip_once_saved_as_facts_are_refused(tmp_path):
    (tmp_path / "t.csv").write_text("who,land\nann,Freedonia\n")
    policy = '#table lives from "t.csv". #input embargo/1. ok(P) -< lives(P, L), not embargo(L).'
    agent = delpasp.parse(policy, folder=tmp_path)
    agent.add_facts("embargo", [("Ruritania",)])
    for change in (lambda: agent.add_facts("embargo", [("freedonia",)]), lambda: agent.add("embargo(freedonia).")):
        with pytest.raises(delpasp.DataError, match="case and spaces count"):
            change()
