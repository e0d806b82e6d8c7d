"""CSV files as people save them."""

import builtins
import csv
import io
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import delpasp
from delpasp.tables.locations import Location
from delpasp.tables.reading import read_tables

CLEAN = 'person,company,share\nann,Acme Corp,12.5\nJosé,"Zeta, Inc.",-4\nbo,007,3\n'
FACTS = {("ann", "Acme Corp", Fraction(25, 2)), ("José", "Zeta, Inc.", -4), ("bo", "007", 3)}


def rows_of(agent):
    return {result.literal.arguments for result in agent.answers()}


@pytest.fixture
def load(tmp_path):
    def load(data, selection="", **options):
        (tmp_path / "t.csv").write_bytes(data if isinstance(data, bytes) else data.encode())
        agent = delpasp.parse("")
        agent.add_table("owns", f"{tmp_path / 't.csv'}{selection}", **options)
        return agent

    return load


def separated(delimiter, **options):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, **options).writerows(csv.reader(io.StringIO(CLEAN)))
    return text.getvalue()


SAVED = {
    "clean": CLEAN,
    "mark": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.strip(),
    "semicolons": separated(";"),
    "tabs": separated("\t"),
    "declared": "sep=|\n" + separated("|"),
    "all quoted": separated(",", quoting=csv.QUOTE_ALL),
    "blank lines": "\n" + CLEAN.replace("\n", "\n\n") + ",,\n  \n",
    "padded": CLEAN.replace("ann,", " ann , ").replace(',"', ', "').replace("share", " Share "),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "decomposed": CLEAN.replace("é", "e\u0301"),
    "trailing zeros": CLEAN.replace("12.5", "12.50").replace(",3", ",3.0"),
    "bars": separated("|"),
    "title": "Holdings at the end of March\n\n" + CLEAN,
    "title with commas": "Holdings of Smith, Jones\nPrinted: 2024-06-30\n\n" + CLEAN,
    "title as wide as the table": "Holdings, all firms, March 2024\n\n" + CLEAN,
    "settings as wide as the table": "Period,2024-01-01,2024-03-31\nCurrency,EUR\n\n" + CLEAN,
    "ruled header": CLEAN.replace("share\n", "share\n------,-------,-----\n"),
    "padded title": "Holdings,,\n,,\n" + CLEAN,
    "settings above": "Account,12345\nCurrency,EUR\n\n" + CLEAN,
    "comments above": "# exported by the ledger\n# version 2\n" + CLEAN,
    "title above semicolons": "Holdings, March\n" + separated(";"),
    "decimal commas": separated(";").replace("12.5", "12,5"),
    "decimal commas and tabs": separated("\t").replace("12.5", "12,5"),
    "decimal commas in quotes": CLEAN.replace("12.5", '"12,5"'),
    "set off to the right": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "a row twice": CLEAN + "bo,007,3\n",
}


@pytest.mark.parametrize("selection", ["", ":PERSON, company ,share"])
@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_it_was_saved(name, selection, load):
    agent = load(SAVED[name], selection)
    assert (rows_of(agent), agent.warnings) == (FACTS, [])


@pytest.mark.parametrize(("written", "named"), [("cp1252", "cp1252"), ("utf-16", "utf-16"), ("utf-8-sig", "utf-8")])
def test_a_named_encoding(written, named, load):
    assert rows_of(load(CLEAN.partition("\n")[2].encode(written), encoding=named, header=False)) == FACTS


def test_columns_are_picked_in_the_order_given(load):
    assert rows_of(load(CLEAN, ":share,person")) == {(share, person) for person, _, share in FACTS}


REFUSED = {
    "a header with too few names": ("name\nann,fraud\nbo,theft\n", "", 1, "fewer names"),
    "a long row": (CLEAN + "cy,Acme, Inc,1\n", "", 5, "ragged"),
    "a short row after a blank one": (CLEAN + "\ncy\n", "", 6, "ragged"),
    "short row": (CLEAN + "cy,acme\n", "", 5, "ragged"),
    "bare decimal comma": (CLEAN.replace("12.5", "12,5"), "", 2, "ragged"),
    "two exports joined": (CLEAN + CLEAN, "", 5, "header stands here again"),
    "no header": (CLEAN.partition("\n")[2], "", 1, "--no-header"),
    "unnamed column": (",person,company\n0,ann,acme\n", "", 2, "column 1 has no header"),
    "unclosed quote": (CLEAN.replace('Inc."', "Inc.") + "cy,acme,1\n", "", 3, "quote that is not closed"),
    "either separator": ("a;b,c\nd;e,f\n", "", 1, "sep=;"),
    "latin-1": (CLEAN.encode("latin-1"), "", 3, "--encoding"),
    "late latin-1": (b"name\n" + b"ann\n" * 5000 + b"Jos\xe9\n", "", 5000 + 2, "--encoding"),
    "utf-16": (CLEAN.encode("utf-16"), "", 1, "--encoding"),
    "workbook": (b"PK\3\4\x14\0", "", 0, ".xlsx"),
    "unknown column": (CLEAN, ":firm", 1, "the columns are person, company, share"),
    "column twice": ("a,A\nb,c\n", ":a", 1, "more than one column"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_could_be_misread_is_refused(name, load):
    data, selection, row, advice = REFUSED[name]
    with pytest.raises(delpasp.DataError, match=advice) as refusal:
        load(data, selection)
    assert refusal.value.place.line == row


def test_files_without_rows(load):
    with pytest.raises(delpasp.DataError, match="is empty"):
        load("")
    agent = load("person,company\n")
    assert (agent.query("owns(a, b)").answer, agent.query("owns(a)").answer) == ("undecided", "unknown")


def test_codes_dates_and_addresses_are_quietly_text(load):
    agent = load('zip,day,host,ids\n01234,2020-01-31,10.0.0.1,"1,2,3"\n90210,31.01.2020,::1,x\n10001,x,y,z\n')
    assert ("01234", "2020-01-31", "10.0.0.1", "1,2,3") in rows_of(agent) and agent.warnings == []


def test_a_row_with_an_empty_cell_gives_no_fact(load):
    data = "person,company,note\nann,acme,\n\nbo, ,x\n,zeta,x\n"
    agent = load(data, ":person,company")
    assert rows_of(agent) == {("ann", "acme")}
    assert [notice.place.line for notice in agent.warnings] == [5, 4]


def test_a_cell_is_never_program_text_and_a_fact_knows_its_row(load):
    agent = load('note\n"two\nlines"\n"X). ~owns(X"\n' + "".join(f"n{n}\n" for n in range(5000)))
    assert {("two\nlines",), ("X). ~owns(X",)} < rows_of(agent)
    assert agent.program.place(delpasp.Clause(("owns", f"n{5000 - 1}"))).line == 5000 + 3


@pytest.mark.parametrize("selection", ["", ":person,company,share"])
@pytest.mark.parametrize(
    ("ending", "warning"),
    [
        ("Total,,11.5\n", "totals"),
        (",Total:,11.5\n", "totals"),
        ("\nGrand total,,11.5\n", "totals"),
        ("\nPrinted on 2 April\nConfidential: do not share\n", "notes"),
        (",,\nSource: the ledger,,\n", "notes"),
    ],
)
def test_what_stands_below_the_data_is_skipped_with_a_warning(ending, warning, selection, load):
    agent = load(CLEAN + ending, selection)
    [notice] = agent.warnings
    assert rows_of(agent) == FACTS and warning in notice.message


def test_a_single_column_with_decimal_commas(load):
    assert rows_of(load("amount\n100,5\n3\n")) == {(Fraction("100.5"),), (3,)}


def test_a_blank_row_in_the_data_starts_no_new_table(load):
    assert len(rows_of(load("full name,amount\nann,1\n\nbo,unknown\ncy,3\n"))) == 3


def test_a_line_that_names_the_separator_is_no_row(load):
    assert load("sep=^\r\nname^n\r\nann^1\r\n").program.place(delpasp.Clause(("owns", "ann", 1))).line == 2


@pytest.mark.parametrize(
    ("north", "south", "end"),
    [
        ("north Total,,200\n", "south Total,,5.5\n", "Grand Total,,205.5\n"),
        ("Subtotal,,200\n", "Sub-total:,,5.5\n", "Total,,205.5\n"),
        ("Total for north,,200\n", "Total south,,5.5\n", ""),
        ("north,Subtotal,200\n", "south,Subtotal,5.5\n", ""),
        ("Total,,200\n\n", "Total,,5.5\n\n", "Total,,205.5\n"),
        ("Total,all,200\n", "", ""),
        ("north Total,all,199\n", "", "Grand total,all,7\n"),
    ],
)
def test_subtotals_give_no_fact(load, north, south, end):
    agent = load(f"region,firm,amount\nnorth,a,120\nnorth,b,80\n{north}south,c,5.5\n{south}{end}")
    assert rows_of(agent) == {("north", "a", 120), ("north", "b", 80), ("south", "c", Fraction(11, 2))}
    assert [(notice.place.line, "totals" in notice.message) for notice in agent.warnings] == [(4, True)]


@pytest.mark.parametrize(
    "rows",
    [
        "Shell,2020,5\nTotal,2021,5\nEni,2020,1\n",
        "Shell,2020,1\nEni,2020,2\nTotal,2020,3\nBP,2020,4\n",
        "Shell,2020,1\nEni,2020,2\nTotal Energies,2020,3\n",
        "ann,rent,1\nann,food,2\nann,total,3\n",
        "".join(f"c{n},total,1\n" for n in range(500)),
    ],
)
def test_a_row_that_only_has_the_word_total_is_a_case(load, rows):
    agent = load("a,b,c\n" + rows)
    assert (len(rows_of(agent)), agent.warnings) == (rows.count("\n"), [])


def test_a_firm_may_be_called_total(load):
    assert ("Total", 7) in rows_of(load("firm,size\nShell,1\nEni,2\nTotal,7\n"))


@pytest.mark.parametrize("cell", ["a;b", "a|b", "Smith; Jones; Lee", "O'Brien", '5" disk', "x" * 200_000])
def test_a_single_column_is_not_split(cell, load):
    assert rows_of(load(f"name\nann\n{cell}\nbo\n")) == {("ann",), (cell,), ("bo",)}


def test_a_file_that_feeds_several_predicates_is_read_once(tmp_path, monkeypatch):
    (path := tmp_path / "t.csv").write_text(CLEAN, "utf-8")
    opened, real = [], open
    monkeypatch.setattr(builtins, "open", lambda file, *a, **k: opened.append(str(file)) or real(file, *a, **k))
    facts = {
        "firm": f"{path}:person,company",
        "share": f"{tmp_path}/./t.csv:person,share",
        "row": f"{path}:#row,person",
    }
    agent = delpasp.parse("", facts=facts)
    assert sum(name.endswith("t.csv") for name in opened) == 1
    assert {("bo", "007"), ("bo", 3), (4, "bo")} < rows_of(agent)


texts = st.text("ab ,;|\t\"'\né", min_size=1, max_size=6).map("x{}x".format)


@given(
    st.integers(2, 4).flatmap(lambda width: st.lists(st.tuples(*[texts] * width), min_size=1, max_size=5)),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["", "A title\r\n\r\n"]),
)
def test_what_the_csv_module_writes_is_read_back(tmp_path_factory, rows, separator, quoting, title):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows(["pqrs"[: len(rows[0])], *rows])
    (path := tmp_path_factory.getbasetemp() / "written.csv").write_bytes((title + text.getvalue()).encode())
    assert rows_of(delpasp.parse("", facts={"t": path})) == set(rows)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("header", [True, False])
def test_blank_lines_in_a_single_column_keep_their_numbers(newline, header, load):
    agent = load(newline.join(["", "name", "", "ann", "", "", "bo"]), header=header)
    assert [agent.program.place(delpasp.Clause(("owns", name))).line for name in ("ann", "bo")] == [4, 7]


pieces = [
    *',;\t|"\n\r aé0-',
    "\r\n",
    "sep=",
    "1,5",
    "1.200",
    "N/A",
    "Total",
    "1/2/2024",
    "9:30",
    "\ufeff",
    "\0",
    "\n\n",
]


@settings(max_examples=200)
@given(
    st.lists(st.sampled_from(pieces), max_size=14), st.booleans(), st.sampled_from(["", ":a", ":a:date", ":a:number"])
)
def test_any_text_is_read_or_refused_in_words(tmp_path_factory, parts, header, selection):
    (path := tmp_path_factory.getbasetemp() / "any.csv").write_bytes(("a" * bool(selection) + "".join(parts)).encode())
    try:
        [table] = read_tables([Location.parse(f"{path}{selection}", header=header)])
    except delpasp.DataError as error:
        assert error.place.file == str(path)
    else:
        assert {len(column) for column in table.columns} <= {len(table.numbers)}
