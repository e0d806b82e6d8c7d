import csv
import json
from decimal import Decimal

import openpyxl
import polars as pl
import pytest

import delpasp

NAMES = ["=1+1", "@x", "-a", "+1", 'a,"b"\nc', "http://example.org", "é"]


@pytest.fixture(scope="module")
def table():
    rows = [(name, Decimal("-2.5"), 10**17 + 1) for name in NAMES]
    return delpasp.parse("r: ok(X, A, N) -< row(X, A, N).", facts={"row": rows}).decide("ok(X, A, N)", "row(X, A, N)")


@pytest.mark.parametrize(("name", "separator"), [("out.csv", ","), ("out", ","), ("OUT.TSV", "\t")])
def test_text_that_looks_like_a_formula_stays_text_in_csv(table, tmp_path, name, separator):
    table.save(tmp_path / name)
    with open(tmp_path / name, newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file, delimiter=separator)
    assert header == ["X", "A", "N", "answer", "reason"]
    assert [row[0] for row in rows] == ["'=1+1", "'@x", "'-a", "'+1", *NAMES[4:]]
    assert rows[0][1:] == ["-2.5", str(10**17 + 1), "yes", "r"]


def test_a_workbook_has_no_formula_and_loses_no_digit(table, tmp_path):
    table.save(tmp_path / "out.xlsx")
    _, *rows = openpyxl.load_workbook(tmp_path / "out.xlsx").active.iter_rows()
    assert [(row[0].value, row[0].data_type, row[0].hyperlink) for row in rows] == [(one, "s", None) for one in NAMES]
    assert [cell.value for cell in rows[0][1:3]] == [-2.5, str(10**17 + 1)]


def test_json_lines_have_numbers_as_numbers(table, tmp_path):
    table.save(tmp_path / "out.jsonl")
    rows = list(map(json.loads, (tmp_path / "out.jsonl").read_text("utf-8").splitlines()))
    assert rows == [{"X": name, "A": -2.5, "N": 10**17 + 1, "answer": "yes", "reason": "r"} for name in NAMES]


def test_parquet_and_frames_hold_the_same(table, tmp_path):
    table.save(tmp_path / "out.parquet")
    assert pl.read_parquet(tmp_path / "out.parquet").equals(table.to_polars())
    assert table.to_pandas()["X"].tolist() == table.to_arrow()["X"].to_pylist() == NAMES


def test_a_name_that_promises_another_format_is_refused(table, tmp_path):
    with pytest.raises(delpasp.DataError, match=r"cannot be written as \.json; use"):
        table.save(tmp_path / "out.json")
    assert not list(tmp_path.iterdir())


def test_an_input_is_never_overwritten(tmp_path):
    (path := tmp_path / "rows.csv").write_text("id\nann\n")
    with pytest.raises(delpasp.DataError, match="input"):
        delpasp.parse("ok(X) -< row(X).", facts={"row": path}).decide("ok(X)").save(path)
    assert path.read_text() == "id\nann\n"


def test_parts_of_one_dataframe_share_their_key_and_keep_their_values():
    frame = pl.DataFrame({"id": ["a", "b"], "x": [1, 2], "y": [2, 2]})
    facts = {"x": frame.select("id", "x"), "y": frame.select("id", "y"), "z": frame.reverse().select("id", "x")[:1]}
    agent = delpasp.parse("ok(P) -< x(P, V), y(P, V), z(P, V).", facts=facts)
    x, y, z = (agent.program.predicate(name).blocks[0].table.columns[0] for name in "xyz")
    assert x is y is not z
    assert [row[:2] for row in agent.decide("ok(P)", cases="x(P, _)")] == [("a", "undecided"), ("b", "yes")]
