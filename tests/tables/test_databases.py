"""Facts from SQLite, read without disturbing the database's owner."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from fractions import Fraction

import pytest

import delpasp


def rows_of(agent):
    return {result.literal.arguments for result in agent.answers()}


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


def test_cells_of_several_types_make_one_column(tmp_path):
    with closing(sqlite3.connect(tmp_path / "t.db")) as connection:
        connection.executescript(
            """CREATE TABLE t (amount, paid BOOLEAN, code, at);
            INSERT INTO t VALUES (1.234, 1, 7, '2024-06-30 00:00:00'), ('3,5', 0, 'A7', '2024-06-30 09:30:00');"""
        )
    assert rows_of(delpasp.parse("", facts={"t": tmp_path / "t.db"})) == {
        (Fraction("1.234"), "true", "7", "2024-06-30"),
        (Fraction("3.5"), "false", "A7", "2024-06-30T09:30"),
    }


def opened(path, *settings):
    connection = sqlite3.connect(path, isolation_level=None)
    connection.executescript(
        "".join(f"PRAGMA {one};" for one in settings) + "CREATE TABLE t (a); INSERT INTO t VALUES (1)"
    )
    return closing(connection)


def another_process_can_write(path):
    code = "import sqlite3, sys; sqlite3.connect(sys.argv[1], timeout=0).executescript('INSERT INTO t VALUES (9)')"
    return subprocess.run([sys.executable, "-c", code, path], capture_output=True).returncode == 0


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
def test_the_caller_keeps_its_locks_and_only_what_is_committed_is_read(journal, tmp_path):
    with opened(path := tmp_path / "t.db", f"journal_mode = {journal}") as owner:
        owner.execute("BEGIN IMMEDIATE")
        owner.execute("INSERT INTO t VALUES (2)")
        assert rows_of(delpasp.parse("", facts={"t": path})) == {(1,)}
        assert not another_process_can_write(path)
        owner.execute("COMMIT")
        assert rows_of(delpasp.parse("", facts={"t": path})) == {(1,), (2,)}
        assert another_process_can_write(path)


def test_a_caller_that_has_the_database_to_itself_keeps_it(tmp_path):
    with opened(path := tmp_path / "t.db", "locking_mode = EXCLUSIVE", "journal_mode = WAL"):
        with pytest.raises(delpasp.DataError, match="has it to itself"):
            delpasp.parse("", facts={"t": path})
        assert not another_process_can_write(path)


@pytest.mark.parametrize("endings", [[""], ["", "-wal"]], ids=["closed", "copied with its log"])
@pytest.mark.parametrize("mode", [0o755, 0o555], ids=["writable", "read-only"])
def test_a_wal_database_is_left_exactly_as_it_was(endings, mode, tmp_path):
    (folder := tmp_path / "copy").mkdir()
    with opened(tmp_path / "t.db", "journal_mode = WAL") as owner:
        if len(endings) == 1:
            owner.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        for ending in endings:
            shutil.copy(tmp_path / f"t.db{ending}", folder)
    before = {file: file.read_bytes() for file in folder.iterdir()}
    os.chmod(folder, mode)
    try:
        assert rows_of(delpasp.parse("", facts={"t": folder / "t.db"})) == {(1,)}
    finally:
        os.chmod(folder, 0o755)
    assert {file: file.read_bytes() for file in folder.iterdir()} == before
