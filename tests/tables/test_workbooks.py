"""Excel workbooks as people lay them out."""

import datetime
import zipfile
from fractions import Fraction
from pathlib import Path

import pytest
import xlsxwriter

import delpasp

HEADER, ROWS = ["Name", "Amount"], [["ann", 120], ["bo", 80.5]]
FACTS = {("ann", 120), ("bo", Fraction("80.5"))}


@pytest.fixture
def load(tmp_path):
    def load(sheets, selection="", edit=None):
        with xlsxwriter.Workbook(tmp_path / "b.xlsx", {"default_date_format": "dd/mm/yy"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(number, 0, row)
            if edit:
                edit(sheet)
        return delpasp.parse("", facts={"t": f"{tmp_path / 'b.xlsx'}{selection}"})

    return load


def rows_of(agent):
    return {result.literal.arguments for result in agent.answers()}


@pytest.mark.parametrize("selection", ["", ":debts", ":Debts:name,amount", "::name,amount"])
def test_a_table_under_a_title_beside_a_sheet_of_notes(selection, load):
    rows = [[], ["", "Debts in March"], [], *(["", *row] for row in [HEADER, *ROWS, ["Total", 200.5]])]
    agent = load({"Read me": [["Ask accounts."]], "Empty": [], "Debts": rows}, selection)
    assert rows_of(agent) == FACTS
    assert agent.program.place(delpasp.Clause(("t", "ann", 120))).line == 5


def test_two_tables_need_a_name(load):
    sheets = {"March": [HEADER, *ROWS], "April": [HEADER]}
    with pytest.raises(delpasp.DataError, match="needs a sheet, as in FILE:SHEET; it has March, April"):
        load(sheets)
    with pytest.raises(delpasp.DataError, match="has no sheet `May`"):
        load(sheets, ":May")


@pytest.mark.parametrize(
    ("cells", "kind", "terms"),
    [
        ([0.1 + 0.2, 1.1 * 1.1], "", [Fraction("0.3"), Fraction("1.21")]),
        ([1.234, "3,5", "N/A"], "", [Fraction("1.234"), Fraction("3.5")]),
        ([0.12, "15%"], ":number", [Fraction("0.12"), Fraction("0.15")]),
        (["01234", 12345], "", ["01234", "12345"]),
        ([12345, 1.5], ":text", ["12345", "1.5"]),
        ([True, "FALSE"], "", ["true", "false"]),
        ([1, 0], ":boolean", ["true", "false"]),
        ([datetime.date(2024, 1, 2), "31/12/2023"], "", ["2024-01-02", "2023-12-31"]),
        ([datetime.datetime(2024, 1, 2, 9, 30), datetime.datetime(2024, 1, 3)], "", ["2024-01-02T09:30", "2024-01-03"]),
        ([20240630], ':date("%Y%m%d")', ["2024-06-30"]),
    ],
)
def test_cells_keep_their_own_types(cells, kind, terms, load):
    agent = load({"S": [["k", "x"], *(["k", cell] for cell in cells)]}, f":S:x{kind}")
    assert rows_of(agent) == {(term,) for term in terms}


def test_a_merged_cell_belongs_to_each_of_its_rows(load):
    rows = [["team", "member"], ["", "ann"], ["", "bo"]]
    assert rows_of(load({"S": rows}, edit=lambda sheet: sheet.merge_range("A2:A3", "red"))) == {
        ("red", "ann"),
        ("red", "bo"),
    }


def test_a_formula_is_its_saved_value(load):
    agent = load({"S": [HEADER, ["ann"]]}, edit=lambda sheet: sheet.write_formula("B2", "=100+20", None, 120))
    assert rows_of(agent) == {("ann", 120)}


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.feather"])
def test_a_damaged_file(name, tmp_path):
    (tmp_path / name).write_text("name\nann\n")
    with pytest.raises(delpasp.DataError, match=f"cannot read .*{name}"):
        delpasp.parse("", facts={"t": tmp_path / name})


DEBTS = ['t(ann, 3, "2024-02-01", false, "09:30")', 't(ann, 12.5, "2023-12-31", true, "09:30")']


def facts_in(path):
    return [result.query for result in delpasp.parse("", facts={"t": str(path)}).answers()]


def test_an_old_excel_file():
    """It has a title, a name that is merged down two rows, and a cell of each type."""
    assert facts_in(Path(__file__).with_name("debts.xls")) == DEBTS


@pytest.mark.parametrize("is_merged", [False, True])
def test_an_opendocument_file(is_merged, tmp_path):
    def text(words, extra=""):
        return f'<table:table-cell office:value-type="string" {extra}><text:p>{words}</text:p></table:table-cell>'

    def typed(amount, day, paid):
        values = [("float", "", amount), ("date", "date-", day), ("boolean", "boolean-", paid)]
        cells = (*values, ("time", "time-", "PT09H30M00S"))
        return "".join(f'<table:table-cell office:value-type="{a}" office:{b}value="{c}"/>' for a, b, c in cells)

    margin = '<table:table-cell table:number-columns-repeated="2"/>'
    first = text("ann", f'table:number-rows-spanned="{1 + is_merged}"')
    rows = [
        (1, text("Debts in March")),
        (2, margin),
        (1, margin + "".join(map(text, ["name", "amount", "due", "paid", "at"]))),
        (1, margin + first + typed(12.5, "2023-12-31", "true")),
        (1, margin + ("<table:covered-table-cell/>" if is_merged else text("ann")) + typed(3, "2024-02-01", "false")),
        (1_048_000, margin),
    ]
    body = "".join(f'<table:table-row table:number-rows-repeated="{n}">{row}</table:table-row>' for n, row in rows)
    prefix = "urn:oasis:names:tc:opendocument:xmlns"
    spaces = " ".join(f'xmlns:{name}="{prefix}:{name}:1.0"' for name in ("office", "table", "text"))
    sheet = f'<office:spreadsheet><table:table table:name="Debts">{body}</table:table></office:spreadsheet>'
    with zipfile.ZipFile(tmp_path / "b.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", f'<manifest:manifest xmlns:manifest="{prefix}:manifest:1.0"/>')
        content = f"<office:document-content {spaces}><office:body>{sheet}</office:body></office:document-content>"
        book.writestr("content.xml", content)
    assert facts_in(tmp_path / "b.ods") == DEBTS
