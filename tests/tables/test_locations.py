"""The one way to say where a table is."""

# ruff: noqa: E501

import sqlite3
from contextlib import closing

import pytest

from delpasp import DataError
from delpasp.language.directives import TableColumn
from delpasp.tables.locations import Location


@pytest.fixture
def folder(tmp_path):
    for name in ("t.csv", "a:b.csv", "B.XLSX", "t.parquet"):
        (tmp_path / name).write_text("x\n")
    with closing(sqlite3.connect(tmp_path / "books")) as database:
        database.execute("CREATE TABLE t (x)")
    return tmp_path


@pytest.mark.parametrize(
    ("text", "file", "kind", "sheet", "columns"),
    [
        ("t.csv", "t.csv", "csv", "", []),
        ("a:b.csv:x", "a:b.csv", "csv", "", ["x"]),
        ("t.csv:#row, Date filed:date('%d %b, %Y'),n:number(,)", "t.csv", "csv", "", ["#row", '"Date filed": date("%d %b, %Y")', 'n: number(",")']),
        ("t.csv:Amount (EUR),a:b", "t.csv", "csv", "", ['"Amount (EUR)"', '"a:b"']),
        ("B.XLSX:Q1 2024:x:text", "B.XLSX", "workbook", "Q1 2024", ["x: text"]),
        ("books:t", "books", "sqlite", "t", []),
        ("t.parquet:x", "t.parquet", "parquet", "", ["x"]),
    ],
)  # fmt: skip
def test_a_location(text, file, kind, sheet, columns, folder):
    location = Location.parse(text, str(folder))
    assert (location[:3], list(map(str, location.columns))) == ((str(folder / file), kind, sheet), columns)


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        ("gone.csv:x", (), "no such file"),
        ("https://example.org/t.csv", (), "no such file"),
        ("t.csv:Sheet1", [TableColumn("x")], "has no sheets"),
        ("t.csv:x:number(;)", (), "decimal mark"),
        ("t.csv:x:text(a)", (), "takes no format"),
    ],
)
def test_a_bad_location(text, columns, message, folder):
    with pytest.raises(DataError, match=message):
        Location.parse(text, str(folder), columns)
