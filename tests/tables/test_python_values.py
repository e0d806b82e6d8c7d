"""Facts from Python rows."""

import datetime
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction

import networkx
import pytest

import delpasp


def rows_of(agent):
    return {result.literal.arguments for result in agent.answers()}


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("42", '"42"'),
        (" X ", '" X "'),
        ("n\u0303u", "ñu"),
        (0.1, "0.1"),
        (2.0, "2"),
        (-1.5e-7, "-0.00000015"),
        (1e22, "1" + "0" * 22),
        (Decimal("1.50"), "1.5"),
        (Decimal("2E+3"), "2000"),
        (Fraction(1, 3), "1r3"),
        (True, "true"),
        ("TRUE", "true"),
        ("9:30", '"09:30"'),
        (datetime.datetime(2020, 1, 31), '"2020-01-31"'),
        (datetime.datetime.fromisoformat("2020-01-31T01:30+02:00"), '"2020-01-30T23:30"'),
        (datetime.date(2020, 1, 31), '"2020-01-31"'),
        ([1, ("n\u0303u",)], "[1, [ñu]]"),
        (delpasp.Literal(("f", "a")), "f(a)"),
    ],
)
def test_a_python_value(value, text):
    agent = delpasp.parse("")
    agent.add_facts("p", iter([(value, "k")]))
    assert [result.query for result in agent.answers()] == [f"p({text}, k)"]


def test_missing_python_values_give_no_fact():
    agent = delpasp.parse("", facts={"p": ["a", None, "", float("nan"), Decimal("NaN"), 0]})
    assert rows_of(agent) == {("a",), (0,)} and agent.warnings[0].message.startswith("4 rows")


@pytest.mark.parametrize(
    ("name", "rows", "advice"),
    [
        ("p", [("a",), ("b", "c")], "row 2: this row has 2 values, but the first has 1"),
        ("p", [{"who": "ann"}], "not a dict"),
        ("p", [{"a", "b"}], "not a set"),
        ("p", {"ann": 3}, r"give its items\(\)"),
        ("p", 3, "a list of tuples"),
        ("p", "t.csv", "use add_table"),
        ("p", [(1,), (float("inf"),)], "row 2: inf is not"),
        ("p", [(Decimal("1E+999999999"),)], "the limit"),
        ("p", [(object(),)], "is not text"),
        ("p(X)", [], "without arguments"),
        ("~q", [("a",)], "contradict"),
    ],
)
def test_refused_rows_leave_the_agent_as_it_was(name, rows, advice):
    agent = delpasp.parse("q(a).")
    with pytest.raises(delpasp.ProgramError, match=advice):
        agent.add_facts(name, rows)
    assert [str(result) for result in agent.answers()] == ["q(a): YES"]


@pytest.mark.parametrize("name", ["is", "true", "two words", ""])
def test_a_table_needs_a_name_that_a_program_could_use(name):
    with pytest.raises(delpasp.DelpSyntaxError):
        delpasp.parse("", facts={name: [(1, 2)]})


def test_tables_and_text_feed_one_predicate(tmp_path):
    (tmp_path / "p.delp").write_text("age(ann, 40). minor(P) -< age(P, A), A < 18.")
    (tmp_path / "a:b.csv").write_text("who,age\nbo,15\n")
    agent = delpasp.load(tmp_path / "p.delp", facts=[("age", tmp_path / "a:b.csv"), ("age", [("cy", 17.5)])])
    assert [result.query for result in agent.answers("minor(P)")] == ["minor(bo)", "minor(cy)"]


def test_the_edges_and_nodes_of_a_graph_are_rows():
    graph = networkx.DiGraph([("a", "b"), ("b", "c")])
    agent = delpasp.parse("end(X) -< node(X), not edge(X, _).", facts={"edge": graph.edges, "node": graph.nodes})
    assert [result.query for result in agent.answers("end(X)") if result] == ["end(c)"]


def test_rows_do_not_import_polars():
    code = """
import sys, delpasp
agent = delpasp.parse("ok(P) -< age(P, A), A > 17, not role(P, guest).", facts={"age": [("ann", 40.5)]})
agent.add_facts("role", [("bo", "guest")])
print(agent.query("ok(ann)"), "polars" in sys.modules)"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "ok(ann): YES False\n"
