"""The type that a column gets from its cells or from a declaration."""

# ruff: noqa: E501

import csv
import re

import pytest

from delpasp import DataError
from delpasp.language import dates
from delpasp.language.spelling import spell
from delpasp.tables.locations import Location
from delpasp.tables.reading import read_tables


def kind_of(term):
    return isinstance(term, str) and dates.kind(term)


@pytest.fixture
def read(tmp_path):
    """Cells and terms are parted by bars, and `_` is an empty cell."""

    def read(cells, kind="", separator=",", other="k"):
        with open(tmp_path / "t.csv", "w", newline="", encoding="utf-8") as file:
            csv.writer(file, delimiter=separator).writerows([("key", "x"), *((other, one) for one in cells.split("|"))])
        [table] = read_tables([Location.parse(f"t.csv:x{kind and ':'}{kind}", str(tmp_path))])
        return "|".join(
            "_" if term is None else term if kind_of(term) else spell(term) for term in table.columns[0].terms()
        )

    return read


INFERRED = {
    "42|-4|12.50|3.0|-0": "42|-4|12.5|3|0",
    "1.2E+03|1e-05|+5|.5|(4)|4-|−4|１２．５": "1200|0.00001|5|0.5|-4|-4|-4|12.5",
    "1,200.50|950|1,000,000": "1200.5|950|1000000",
    "1,200|950": "1200|950",
    "1,20,000|5": "120000|5",
    "1.200,50|3": "1200.5|3",
    "1 200,5|1\u202f000": "1200.5|1000",
    "1'200.5|7": "1200.5|7",
    "1.200|2.5": "1.2|2.5",
    "9223372036854775808|1": "9223372036854775808|1",
    f"{'9' * 50}|0.{'1' * 50}": f"{'9' * 50}|0.{'1' * 50}",
    f"{'9' * 30}|0.{'1' * 30}": f"{'9' * 30}|0.{'1' * 30}",
    "200|N/A|NULL|NA|#N/A||NaN|\\N|None": "200|_|_|_|_|_|_|_|_",
    "N/A|NULL|": "_|_|_",
    "NA|NA": '"NA"|"NA"',
    "NA|DE|NULL": '"NA"|"DE"|"NULL"',
    "01234|12345": '"01234"|"12345"',
    "1|unknown": '"1"|unknown',
    "1|-": '"1"|"-"',
    "12E3|45E1": '"12E3"|"45E1"',
    "+4930123456|+4412345678": '"+4930123456"|"+4412345678"',
    "192.168.100.200|192.168.100.201": '"192.168.100.200"|"192.168.100.201"',
    "1,2,3|4,5": '"1,2,3"|"4,5"',
    "1.5|1,5": '"1.5"|"1,5"',
    "$5|12%": '"$5"|"12%"',
    "TRUE|False|true|N/A": "true|false|true|_",
    "TRUE|maybe": "true|maybe",
    "WAHR|FALSCH": "true|false",
    '="01234"|="12345"': '"01234"|"12345"',
    "ann\u200b|\xa0bo": "ann|bo",
    "Monday, 1 July 2024|Tue, 02 Jul 2024 10:00:00 GMT": "2024-07-01|2024-07-02T10:00",
    "yes|no": "yes|no",
    "2024-06-30|N/A": "2024-06-30|_",
    "31/12/2023|2/7/2024": "2023-12-31|2024-07-02",
    "12/31/2023|2/7/2024": "2023-12-31|2024-02-07",
    "31-12-2023|2024/7/2": "2023-12-31|2024-07-02",
    "01/01/2024|02/02/2024": "2024-01-01|2024-02-02",
    "01.02.2024|3. 4. 2024": "2024-02-01|2024-04-03",
    "31 Dec 2023|1-SEP-2024|2 Sept. 2024|3rd March 2024": "2023-12-31|2024-09-01|2024-09-02|2024-03-03",
    "Dec 31, 2023|August 1st, 2024": "2023-12-31|2024-08-01",
    "9999-12-31|0001-01-01|1899-12-30": "9999-12-31|0001-01-01|1899-12-30",
    "2024-06-30 00:00:00|2024-06-30T09:30:10.500": "2024-06-30|2024-06-30T09:30:10.5",
    "2024-06-30T01:00+02:00|2024-06-30 10:00:00 UTC|2024-06-30": "2024-06-29T23:00|2024-06-30T10:00|2024-06-30",
    "12/31/2023 12:05 AM|1/2/2024, 12:05:30 pm": "2023-12-31T00:05|2024-01-02T12:05:30",
    "9:30|21:05:00|9:30 PM|0:00": "09:30|21:05|21:30|00:00",
    "9:30|25:00": '09:30|"25:00"',
    "31/12/2023|12/31/2023": '"31/12/2023"|"12/31/2023"',
    "31/12/2023|31/02/2023": '"31/12/2023"|"31/02/2023"',
    "31/12/23|01/01/24": '"31/12/23"|"01/01/24"',
    "5 Market 2020|6 Decks 2021": '"5 Market 2020"|"6 Decks 2021"',
    "2024-06-30 9:30|never": "2024-06-30T09:30|never",
    " e\u0301 |X|p(X).": 'é|"X"|"p(X)."',
}


@pytest.mark.parametrize("cells", INFERRED)
def test_a_column_has_the_type_of_all_its_cells(cells, read):
    assert read(cells) == INFERRED[cells]


@pytest.mark.parametrize(
    ("cells", "kind", "terms"),
    [
        ("12345|N/A|31/12/2023|TRUE", "text", '"12345"|"N/A"|"31/12/2023"|true'),
        ("007|-08|-", "number", "7|-8|_"),
        ("$9,000.00|-$5|($1,200)|$ 3|7", "number", "9000|-5|-1200|3|7"),
        ("12%|0.5 %|0", "number", "0.12|0.005|0"),
        ("1.200 €|3,5 €", 'number(",")', "1200|3.5"),
        ("EUR 12|13 EUR", "number", "12|13"),
        ("1.200", "number", "1.2"),
        ("1.200", 'number(",")', "1200"),
        ("1|0|Yes|n|TRUE|", "boolean", "true|false|true|false|true|_"),
        ("01/12/2024|N/A|2024-03-04", 'date("%m/%d/%Y")', "2024-01-12|_|2024-03-04"),
        ("1/2/2024 9:30|2/1/2024", 'date("%d/%m/%Y")', "2024-02-01T09:30|2024-01-02"),
        ("31/12/69|1/1/70", 'date("%d/%m/%y")', "2069-12-31|1970-01-01"),
        ("20240630", 'date("%Y%m%d")', "2024-06-30"),
        ("30.06.2024 09h30", 'date("%d.%m.%Y %Hh%M")', "2024-06-30T09:30"),
        ("1719739800", 'date("%s")', "2024-06-30T09:30"),
        ("31 Dec 2023|-", "date", "2023-12-31|_"),
    ],
)
def test_a_declared_type(cells, kind, terms, read):
    assert read(cells, kind, ";") == terms


@pytest.mark.parametrize(
    ("cells", "options", "row", "message"),
    [
        ("01/01/2024|01/12/2024", {}, 3, '`01/12/2024` in column `x` is a date that reads both ways round; give the column a type, as in `x: date("%d/%m/%Y")` or `x: date("%m/%d/%Y")`'),
        ("01-12-2024 09:30", {}, 2, 'date("%d-%m-%Y")'),
        ("5|1.200", {"separator": ";"}, 3, '`1.200` in column `x` may have decimals or thousands; give the column a type, as in `x: number` or `x: number(",")`'),
        ("1,200", {"separator": "\t"}, 2, "decimals or thousands"),
        ("1,200", {"separator": ";", "other": "2.5"}, 2, "decimals or thousands"),
        ("1,200", {"other": "2,5"}, 2, "decimals or thousands"),
        ("1.200", {"other": "2,5"}, 2, "decimals or thousands"),
        ("1|about 5", {"kind": "number"}, 3, "`about 5` in column `x` is not a number; correct the cell"),
        ("1|2,5", {"kind": "number"}, 3, '`x: number(",")`'),
        ("$5|€5", {"kind": "number"}, 3, "not in the same unit"),
        ("12%|15", {"kind": "number"}, 3, "not in the same unit"),
        ("1|2", {"kind": "boolean"}, 3, "is not true or false"),
        ("31/12/2023|31/02/2023", {"kind": "date"}, 3, "`31/02/2023` in column `x` is not a date"),
        ("31/12/23", {"kind": 'date("%d/%m/%Y")'}, 2, "is not a date of the form %d/%m/%Y"),
        ("31/12/2023", {"kind": 'date("DD/MM/YYYY")'}, 2, "is not a date of the form"),
        ("31/12/2023", {"kind": 'date("%Q")'}, 2, "is not a date of the form"),
    ],
)  # fmt: skip
def test_what_is_ambiguous_or_wrong_names_the_cell_and_the_type(cells, options, row, message, read):
    with pytest.raises(DataError, match=re.escape(message)) as refusal:
        read(cells, **options)
    assert refusal.value.place.file.endswith("t.csv") and refusal.value.place.line == row


def test_a_semicolon_file_has_decimal_commas(read):
    assert read("1,200", separator=";") == "1.2"
    assert read("1.200|3,5", separator=";") == "1200|3.5"
    assert read("1.5|1.200", separator=";") == "1.5|1.2"
