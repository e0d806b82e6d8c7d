"""No output replaces an input, and a file is replaced whole or not at all."""

import os
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner

import delpasp
from delpasp import cli
from delpasp.knowledge.outputs import Output, write_file, write_outputs

ENVIRONMENT = os.environ | {"PYTHONPATH": str(Path(delpasp.__file__).parents[1])}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("p.delp").write_text('#include "a.delp".\np(X) -< f(X).\n')
    Path("a.delp").write_text("a.\n")
    with closing(sqlite3.connect("t.db")) as database:
        database.executescript("create table t(a); insert into t values (1)")


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


@pytest.mark.parametrize("target", ["t.db", "./sub/../t.db", "soft.db", "hard.db", "t.db-wal", "a.delp"])
def test_saving_replaces_no_input_however_it_is_spelled(target):
    os.mkdir("sub")
    os.symlink("t.db", "soft.db")
    os.link("t.db", "hard.db")
    agent, before = delpasp.load("p.delp", facts={"f": "t.db:t:a"}), contents()
    for save in (agent.save, agent.query("p(1)").explain().save):
        with pytest.raises(delpasp.DataError, match="is an input"):
            save(target)
    assert contents() == before


@pytest.mark.parametrize("target", ["t.db", "t.csv", "a.delp", "f.py"])
@pytest.mark.parametrize(
    "arguments",
    [
        "explain p.delp p(1) -o",
        "export p.delp p(1) -f asp -o",
        "decide p.delp p(X) -o",
        "diff p.delp p.delp p(X) -o",
        "session e.delp p.delp z -o",
        "session p.delp e.delp g(1) --expert-facts f=t.db:t:a -o",
        "session e.delp p.delp z --html",
        "repl p.delp",
    ],
)
def test_no_command_replaces_an_input(arguments, target):
    Path("e.delp").write_text("z.")
    Path("t.csv").write_text("x\n1\n")
    Path("a.delp").write_text('#table g from "t.csv".')
    Path("f.py").write_text("def twice(n): return 2 * n")
    before, given = contents(), [*arguments.split(), *[target] * (arguments != "repl p.delp")]
    result = CliRunner().invoke(
        cli.delpasp, [*given, "--facts", "f=t.db:t:a", "--functions", "f.py"], input=f"save {target}\n"
    )
    assert "is an input" in result.output or "decisions cannot be written as" in result.output
    assert contents() == before


def test_a_file_that_changed_since_it_was_read_is_not_saved_over():
    agent = delpasp.load("p.delp")
    agent.add("b.")
    Path("p.delp").write_text("edited.\n")
    os.symlink("p.delp", "link.delp")
    for path in ("p.delp", "link.delp"):
        with pytest.raises(delpasp.FileChangedError, match="has changed since it was read"):
            agent.copy().save(path)
    assert Path("p.delp").read_text() == "edited.\n"
    agent.save("p.delp", overwrite=True)
    agent.add("c.")
    agent.save("other.delp")
    agent.copy().save("p.delp")
    assert Path("p.delp").read_text().endswith("b.\nc.\n")


def test_of_two_copies_only_the_first_may_save():
    first = delpasp.load("p.delp")
    second = first.copy()
    first.add("b.")
    first.save("p.delp")
    with pytest.raises(delpasp.FileChangedError):
        second.save("p.delp")


@pytest.mark.parametrize("is_linked", [False, True])
def test_saves_that_race_lose_nothing(is_linked):
    if is_linked:
        os.link("p.delp", "hard.delp")
    agents = [delpasp.load("p.delp") for _ in range(8)]
    start, saved = threading.Barrier(len(agents)), []

    def save(number):
        agents[number].add(f"n({number}).")
        start.wait()
        try:
            agents[number].save("p.delp")
            saved.append(f"n({number})")
        except delpasp.FileChangedError:
            pass

    threads = [threading.Thread(target=save, args=[number]) for number in range(len(agents))]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert [result.query for result in delpasp.load("p.delp").answers("n(X)")] == saved != []


def test_a_read_only_file_stays():
    os.chmod("a.delp", 0o444)
    with pytest.raises(delpasp.DataError, match="read-only"):
        write_file("a.delp", "new")
    assert Path("a.delp").read_text() == "a.\n"


def test_hard_links_stay():
    os.link("a.delp", "hard.delp")
    write_file("a.delp", "b")
    assert Path("hard.delp").read_text() == "b"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_the_owner_stays():
    os.chown("a.delp", 1234, 5678)
    write_file("a.delp", "b")
    assert (os.stat("a.delp").st_uid, os.stat("a.delp").st_gid, Path("a.delp").read_text()) == (1234, 5678, "b")


@pytest.mark.parametrize("name", ["/dev/stdout", "-"])
def test_standard_output_is_added_to(name):
    with open("a.delp", "a") as log:
        code = f"import delpasp; delpasp.parse('b.').save({name!r})"
        subprocess.run([sys.executable, "-c", code], stdout=log, env=ENVIRONMENT, check=True)
    assert Path("a.delp").read_text() == "a.\nb."


def test_if_one_output_fails_none_is_written(monkeypatch):
    before, fsync, calls = contents(), os.fsync, []

    def full_the_second_time(descriptor):
        calls.append(fsync(descriptor))
        if len(calls) == 2:
            raise OSError(28, "No space left on device")

    with pytest.raises(delpasp.DataError, match="no such folder"):
        write_outputs(Output("a.delp", "new"), Output("nowhere/page.html", "page"))
    monkeypatch.setattr(os, "fsync", full_the_second_time)
    with pytest.raises(delpasp.DataError, match="No space"):
        write_outputs(Output("a.delp", "new"), Output("page.html", "page"))
    assert contents() == before


def test_a_signal_while_saving_leaves_no_draft():
    before = contents()
    code = "import os, delpasp; os.fsync = lambda _: os.kill(os.getpid(), 15); delpasp.parse('b.').save('a.delp')"
    assert subprocess.run([sys.executable, "-c", code], env=ENVIRONMENT).returncode == -signal.SIGTERM
    assert contents() == before | {"a.delp": b"b."}


@pytest.mark.parametrize("query", ["p(1)", "p(X)"])
@pytest.mark.parametrize("path", ["p.delp", "a.delp", "t.db"])
def test_a_client_is_not_saved_over_the_files_of_its_expert(path, query):
    before = Path(path).read_bytes()
    client = delpasp.consult(delpasp.parse(""), delpasp.load("p.delp", facts={"f": "t.db"}), query).client
    client.add("later.")
    with pytest.raises(delpasp.DataError, match="which is an input"):
        client.copy().save(path)
    assert Path(path).read_bytes() == before


@pytest.mark.skipif(sys.platform == "win32", reason="standard input has no path there")
@pytest.mark.parametrize(
    "command", ["explain - a", "export - a", "session - p.delp a", "session example:birds example:client a --context -"]
)
def test_a_file_on_standard_input_is_an_input(command):
    Path("in.txt").write_text("a.\n")
    with open("in.txt") as file:
        arguments = [sys.executable, "-m", "delpasp", *command.split(), "-o", "in.txt"]
        ended = subprocess.run(arguments, stdin=file, capture_output=True, text=True, env=ENVIRONMENT)
    assert (ended.returncode, "which is an input" in ended.stderr, Path("in.txt").read_text()) == (1, True, "a.\n")
