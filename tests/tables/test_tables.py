"""Facts from CSV files, SQLite databases and Python rows."""

import csv
import datetime
import io
import sqlite3
from contextlib import closing
from decimal import Decimal
from fractions import Fraction

import pytest

import delpasp

CHUNK = 5000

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
    "short row": (CLEAN + "cy,acme\n", "", 5, "ragged"),
    "bare decimal comma": (CLEAN.replace("12.5", "12,5"), "", 2, "ragged"),
    "two exports joined": (CLEAN + CLEAN, "", 5, "header stands here again"),
    "no header": (CLEAN.partition("\n")[2], "", 1, "--no-header"),
    "unnamed column": (",person,company\n0,ann,acme\n", "", 2, "column 1 has no header"),
    "unclosed quote": (CLEAN.replace('Inc."', "Inc.") + "cy,acme,1\n", "", 3, "quote that is not closed"),
    "either separator": ("a;b,c\nd;e,f\n", "", 1, "sep=;"),
    "latin-1": (CLEAN.encode("latin-1"), "", 3, "--encoding"),
    "late latin-1": (b"name\n" + b"ann\n" * CHUNK + b"Jos\xe9\n", "", CHUNK + 2, "--encoding"),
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
    agent = load('note\n"two\nlines"\n"X). ~owns(X"\n' + "".join(f"n{n}\n" for n in range(CHUNK)))
    assert {("two\nlines",), ("X). ~owns(X",)} < rows_of(agent)
    assert agent.program.place(delpasp.Clause(("owns", f"n{CHUNK - 1}"))).line == CHUNK + 3


@pytest.fixture
def database(tmp_path):
    path = tmp_path / "my books?#%.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(
            '''CREATE TABLE debtors (id INTEGER PRIMARY KEY AUTOINCREMENT, "Full ""name""", owed);
            INSERT INTO debtors VALUES (1, 'Acme Corp', 0.1), (2, '007', '42'), (3, NULL, 5), (4, 'bo', 2.0);
            CREATE VIEW "large; DROP" AS SELECT id FROM debtors WHERE owed = 5;
            CREATE VIEW none AS SELECT id FROM debtors WHERE 0;
            CREATE VIEW blobs AS SELECT x'00';
            CREATE VIEW endless AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)
                SELECT i FROM n WHERE i < 0;'''
        )
    return path


def test_a_database_is_read_and_left_alone(database):
    before = database.read_bytes()
    agent = delpasp.parse("", facts={"owes": f'{database}:Debtors:full "name",OWED', "big": f"{database}:large; DROP"})
    assert rows_of(agent) == {("Acme Corp", Fraction(1, 10)), ("007", 42), ("bo", 2), (3,)}
    assert [notice.place.line for notice in agent.warnings] == [3]
    assert database.read_bytes() == before and list(database.parent.iterdir()) == [database]


def test_an_empty_view_still_names_its_predicate(database):
    assert delpasp.parse("", facts={"~p": f"{database}:none"}).query("p(1)").answer == "undecided"


@pytest.mark.parametrize(
    ("selection", "advice"),
    [
        ("", "needs a table, as in FILE:TABLE; it has blobs, debtors, endless, large; DROP, none$"),
        (':debtors"; DROP TABLE debtors; --', "has no table"),
        (":debtors:1 FROM debtors --", "no column is called"),
        (":blobs", "row 1: .* is not text"),
        ("x:debtors", "no such file"),
    ],
)
def test_a_bad_choice_in_a_database(database, selection, advice):
    with pytest.raises(delpasp.DataError, match=advice):
        delpasp.parse("", facts={"p": f"{database}{selection}"})


def test_a_damaged_database(database):
    database.write_bytes(database.read_bytes()[:200])
    with pytest.raises(delpasp.DataError, match="cannot read"):
        delpasp.parse("", facts={"p": f"{database}:debtors"})


def test_a_view_that_never_ends_meets_the_time_limit(database):
    with pytest.raises(delpasp.TimeLimitError):
        delpasp.parse("", facts={"p": f"{database}:endless"}, timeout=0.05)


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
