"""The same typed data gives the same facts and answers, wherever it comes from."""

import csv
import datetime
import pickle
import sqlite3
from contextlib import closing
from decimal import Decimal
from fractions import Fraction

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

import delpasp

NAMES = ["id", "name", "count", "amount", "paid", "day", "at"]
POLICY = """
big(I) -< amount(I, A), count(I, N), A * N > 100.25.
~big(I) -< amount(I, A), count(I, N), A * N > 100.25, paid(I, true).
late(I) -< day(I, D), at(I, T), T - D > 30, not name(I, _).
same(I, J) -< name(I, N), name(J, N), day(I, D), D =< 2024-06-30.
"""
DAYS = datetime.date(1950, 1, 1), datetime.date(2050, 1, 1)
cells = [
    st.text("abé ,;\"'=\n1", max_size=4).map("x{}y".format),
    st.integers(-(10**12), 10**12),
    st.decimals(-(10**6), 10**6, places=3).map(float),
    st.booleans(),
    st.dates(*DAYS),
    st.builds(datetime.datetime.combine, st.dates(*DAYS), st.times().map(lambda time: time.replace(microsecond=0))),
]
tables = st.lists(st.tuples(*(st.none() | cell for cell in cells)), min_size=1, max_size=5).map(
    lambda rows: [(f"r{number}", *row) for number, row in enumerate(rows)]
)


def files(rows, folder):
    with open(folder / "t.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([NAMES, *rows])
    pl.DataFrame(rows, NAMES, orient="row").write_parquet(folder / "t.parquet")
    with closing(sqlite3.connect(folder / "t.db")) as database, database:
        database.execute("DROP TABLE IF EXISTS t")
        database.execute("CREATE TABLE t (id, name TEXT, count INTEGER, amount REAL, paid BOOLEAN, day DATE, at)")
        stored = [[str(cell) if isinstance(cell, datetime.date) else cell for cell in row] for row in rows]
        database.executemany("INSERT INTO t VALUES (?, ?, ?, ?, ?, ?, ?)", stored)
    with xlsxwriter.Workbook(folder / "t.xlsx", {"default_date_format": "yyyy-mm-dd hh:mm", "in_memory": True}) as book:
        sheet = book.add_worksheet("t")
        for number, row in enumerate([NAMES, *rows]):
            sheet.write_row(number, 0, row)
    for file in ("t.csv", "t.parquet", "t.db:t", "t.xlsx:t"):
        yield file, {name: f"{folder / file}:id,{name}" for name in NAMES[1:]}


def frames(rows):
    polars, pandas = pl.DataFrame(rows, NAMES, orient="row"), pd.DataFrame(rows, columns=NAMES)
    yield "polars", {name: polars["id", name] for name in NAMES[1:]}
    yield "arrow", {name: polars["id", name].to_arrow() for name in NAMES[1:]}
    yield "pandas", {name: pandas[["id", name]] for name in NAMES[1:]}


def answers(facts):
    return sorted(map(str, delpasp.parse(POLICY, facts=facts).answers()))


@settings(max_examples=40)
@given(tables)
def test_every_source_agrees_with_python_rows(tmp_path_factory, rows):
    expected = answers({name: [(row[0], row[n]) for row in rows] for n, name in enumerate(NAMES) if n})
    for source, facts in [*files(rows, tmp_path_factory.getbasetemp()), *frames(rows)]:
        assert answers(facts) == expected, source


def facts_of(table):
    agent = delpasp.parse("")
    agent.add_facts("t", table)
    copy = pickle.loads(pickle.dumps(agent))
    assert list(map(str, copy.answers())) == list(map(str, agent.answers()))
    return {result.literal.arguments for result in agent.answers()}


SQUARE = {"who": ["ann", "bo"], "likes": ["cy", "dee"]}


@pytest.mark.parametrize("make", [pl.DataFrame, pl.LazyFrame, pd.DataFrame, pa.table, pa.record_batch])
def test_a_frame_is_read_by_rows(make):
    assert facts_of(make(SQUARE)) == {("ann", "cy"), ("bo", "dee")}


NOON = datetime.datetime(2024, 6, 30, 12, tzinfo=datetime.UTC)


@pytest.mark.parametrize(
    ("column", "terms"),
    [
        (pl.Series([0.1, float("nan"), 1e22, -1.5e-7]), {Fraction("0.1"), 10**22, Fraction("-1.5e-7")}),
        (pl.Series([0.1], dtype=pl.Float32), {Fraction("0.1")}),
        (pl.Series([1e300, 2.0]), {10**300, 2}),
        (pl.Series([2**64 - 1], dtype=pl.UInt64), {2**64 - 1}),
        (pl.Series([Decimal("1.50"), Decimal("2.00"), Decimal("0.00")]), {Fraction("1.5"), 2, 0}),
        (pl.Series(["42", "TRUE", "9:30", "", "n\u0303u", "N/A"]), {"42", "true", "09:30", "ñu", "N/A"}),
        (pl.Series(["a", None], dtype=pl.Categorical), {"a"}),
        (pl.Series([datetime.time(9, 30), datetime.time(0), datetime.time(0, 0, 10)]), {"09:30", "00:00", "00:00:10"}),
        (pl.Series([NOON]).dt.convert_time_zone("Europe/Oslo"), {"2024-06-30T12:00"}),
        (pl.Series([[1, 2]]), {("[]", 1, 2)}),
        (pd.Series(pd.to_datetime(["2024-06-30", None])), {"2024-06-30"}),
        (pd.Series([1, None], dtype="Int64"), {1}),
        (pd.Series([1, "a", None, Fraction(1, 3)]), {1, "a", Fraction(1, 3)}),
        (pd.Series(["a", "b"], dtype="category", index=[5, 7]), {"a", "b"}),
        (pa.chunked_array([[1], [2]]), {1, 2}),
    ],
)
def test_a_typed_column(column, terms):
    assert facts_of(column) == {(term,) for term in terms}


def test_later_changes_to_a_frame_do_not_reach_the_agent():
    frame = pd.DataFrame({"n": [1, 2]})
    agent = delpasp.parse("", facts={"t": frame})
    frame.iloc[0, 0] = 9
    assert [result.query for result in agent.answers()] == ["t(1)", "t(2)"]


def test_infinity_is_refused():
    with pytest.raises(delpasp.DataError, match="row 2: `inf` in column `x` is not a finite number"):
        facts_of(pl.DataFrame({"x": [1.0, float("inf")]}))


def test_a_declared_type_applies_to_parquet_text(tmp_path):
    pl.DataFrame({"n": ["42"], "d": ["31/12/2023"], "z": [1234]}).write_parquet(path := tmp_path / "[t]*.parquet")
    agent = delpasp.parse("", facts={"t": f"{path}:n:number,d:date,z:text"})
    assert [result.query for result in agent.answers()] == ['t(42, "2023-12-31", "1234")']


def test_a_frame_that_stands_in_for_a_table_takes_its_columns_and_types(tmp_path):
    (path := tmp_path / "p.delp").write_text('#table t(id, day: date("%d/%m/%Y")) from "t.csv".')

    def facts(**columns):
        return [result.query for result in delpasp.load(path, facts={"t": pd.DataFrame(columns)}).answers()]

    assert facts(Day=["01/02/2024", None], note=[1, 2], id=["a", "b"]) == ['t(a, "2024-02-01")']
    assert facts(x=["a"], y=[1]) == ["t(a, 1)"]
    with pytest.raises(delpasp.DataError, match="no column is called `day`"):
        facts(date=[1], id=["a"])
