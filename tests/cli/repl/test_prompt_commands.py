"""The prompt's commands, with piped input."""

import os
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from importlib import import_module
from pathlib import Path

import pytest
import split_policy
from click.testing import CliRunner

import delpasp
from delpasp import cli
from delpasp.cli.repl.commands import Commands
from delpasp.cli.repl.completion import completions
from delpasp.cli.repl.grammar import USAGE
from delpasp.cli.repl.history import KEPT, PrivateHistory
from delpasp.examples import path_of

QUERY = "buy_stocks(acme)"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


def run(lines, *arguments):
    result = CliRunner().invoke(cli.delpasp, ["repl", *arguments], "\n".join(lines), catch_exceptions=False)
    assert result.exit_code == 0
    return result


def answers(lines, *arguments):
    words = (line.rpartition(": ")[2] for line in run(lines, *arguments).stdout.splitlines())
    return " ".join(word for word in words if word in ("YES", "NO", "UNDECIDED", "UNKNOWN"))


def test_a_real_pipe_gets_results_alone_and_leaves_no_history():
    command = [sys.executable, "-m", "delpasp", "repl", "example:birds"]
    typed = b"\xef\xbb\xbfflies(X)\r\n\n% a comment\np(\xff)\nask flies(tina).\nquit\nflies(tweety)\n"
    done = subprocess.run(command, input=typed, capture_output=True, check=True)
    assert done.stdout == b"flies(rocky): NO\nflies(tina): YES\nflies(tweety): NO\nflies(tina): YES\n"
    assert done.stderr.startswith(b"error: ") and os.listdir() == []


def test_add_retract_and_undo():
    lines = ["add u. p -< u % no dot.", "p", "add u", "add ~p -< u.", "p", "retract p -< u", "p"]
    assert answers([*lines, *["undo", "p"] * 4]) == "YES UNDECIDED NO UNDECIDED YES UNKNOWN UNKNOWN"


def test_a_predicate_may_be_named_like_any_command():
    for name in USAGE:
        lines = [f"add {name}. {name}(a).", f"{name}(a)", f"{name} (X)", f"ask {name}", f"{name}.", f"~{name}"]
        assert answers(lines) == "YES YES YES YES NO"


@pytest.mark.parametrize("flag", ["", "--full"])
def test_explain_prints_what_the_command_does(flag):
    expected = CliRunner().invoke(cli.delpasp, ["explain", "example:birds", "flies(tina)", *flag.split()]).stdout
    for line in (f"explain flies(tina) {flag}", f"explain {flag}", "full" if flag else "explain"):
        assert run(["flies(tina)", line], "example:birds").stdout == "flies(tina): YES\n" + expected


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("flies(", "expected a term"),
        ("flise(tina)", "Did you mean flies/1?"),
        ("bird(X, Y)", "No instance"),
        ("lod x.delp", "`lod` is no command"),
        ("p -< q.", "put add before it"),
        ("quit.", "For the command, type quit"),
        ("quit now", "write it as `quit`"),
        ("add % nothing", "write it as `add STATEMENT...`"),
        ("add p. ~bird(tina).", "contradict"),
        ("retract scared(tina). p.", "does not have it"),
        ("explain", "nothing has been asked"),
        ("explain flies(X)", "has variables"),
        ("undo", "no change to undo"),
        ("load missing.delp", "cannot read"),
        ("load -", "standard input"),
        ("load \x1b[2J", "cannot read \\x1b[2J"),
        ("save", "bundled example"),
        ("save a\0b", "not the name of a file"),
        ('save ""', "not the name of a file"),
        ("save missing/x.delp", "cannot write"),
        ("consult example:expert", "write it as `consult EXPERT LITERAL`"),
        ("consult - p", "standard input"),
        ("consult --learn rules example:expert p", "write it as `consult EXPERT LITERAL`"),
        ("consult example:expert p --learn all", "'all' is not one of"),
        ("consult example:expert p --expert-name 'head", "No closing quotation"),
    ],
)
def test_a_mistake_is_reported_and_changes_nothing(line, message):
    result = run([line, "show"], "example:birds")
    assert message in result.stderr
    assert result.stdout.endswith(Path(path_of("birds")).read_text())


def test_even_a_fault_does_not_end_it(monkeypatch):
    monkeypatch.setattr(delpasp.Agent, "to_text", lambda _: 1 / 0)
    result = run(["add p", "show", "p"])
    assert "ZeroDivisionError" in result.stderr and result.stdout.endswith("p: YES\n")


def test_ctrl_c_lets_an_import_end_and_then_stops_the_command(monkeypatch, tmp_path):
    (tmp_path / "half_imported.py").write_text("import signal\nsignal.raise_signal(signal.SIGINT)\nis_whole = True")
    monkeypatch.syspath_prepend(tmp_path)

    def endless(_):
        import_module("half_imported")
        while True:
            time.sleep(0.01)

    monkeypatch.setattr(delpasp.Agent, "to_text", endless)
    result = run(["add p", "show", "p"])
    assert sys.modules.pop("half_imported").is_whole
    assert "interrupted" in result.stderr and result.stdout.endswith("p: YES\n")


def test_a_first_program_that_cannot_be_loaded_is_a_failure():
    result = CliRunner().invoke(cli.delpasp, ["repl", "missing.delp"], "save")
    assert (result.exit_code, os.listdir()) == (1, [])


@pytest.mark.parametrize("name", ["my birds.delp", '"my birds.delp"', r"~/my\ birds.delp"])
def test_save_and_load(name):
    lines = ["retract scared(tina)", f"save {name}", "add p", "save", "add q", "load", "p", "q", "load example:birds"]
    assert answers([*lines, "flies(tina)", f"load {name}", "flies(tina)"], "example:birds") == "YES UNKNOWN YES NO"
    assert delpasp.load("my birds.delp").query("p")


def test_the_options_apply_to_every_program_and_tables_are_not_overwritten():
    Path("u.csv").write_text("name\na\n")
    Path("p.delp").write_text("v. p(X) -< u(X). ~p(X) -< u(X), v. % \x1b[2J")
    lines, options = ["u(a)", "load p.delp", "p(a)", "save ./u.csv", "show"], ["--facts", "u=u.csv"]
    assert answers(lines, *options) == "YES NO"
    assert answers(lines, *options, "--criterion", "none") == "YES UNDECIDED"
    assert Path("u.csv").read_text() == "name\na\n"
    assert run(lines, *options).stdout.endswith("% \\x1b[2J\n% The table u.csv gives facts for u.\n")


@pytest.mark.parametrize("name", ["t.db", "./t.db", "link.db", "hard.db", "t.db-wal", "part.delp", "f.py", "e.delp"])
def test_save_replaces_no_input_however_it_is_spelled(name):
    with closing(sqlite3.connect("t.db")) as database:
        database.executescript("create table t (a, b); insert into t values ('x', 'y');")
    os.symlink("t.db", "link.db")
    os.link("t.db", "hard.db")
    texts = {"p.delp": '#include "part.delp".', "part.delp": "g(X) -< f(X).", "f.py": "def h(x): ...", "e.delp": "e."}
    for file, text in texts.items():
        Path(file).write_text(text)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = run(["consult e.delp e", f"save {name}"], "p.delp", "--facts", "f=t.db:t:a", "--functions", "f.py")
    assert "which is an input" in result.stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("start", [[], ["save copy.delp"]])
def test_a_script_cannot_save_over_an_edit(monkeypatch, start):
    Path("p.delp").write_text("p.\n")
    edited = Path("copy.delp" if start else "p.delp")
    monkeypatch.setattr(Commands, "show", lambda *_: edited.write_text("edited.\n"))
    result = run([*start, "add q", "show", "save", "save kept.delp"], "p.delp")
    assert ("has changed since it was read" in result.stderr, edited.read_text()) == (True, "edited.\n")
    assert delpasp.load("kept.delp").query("q")


def test_save_keeps_links_and_respects_a_read_only_file():
    Path("p.delp").write_text("p.\n")
    os.link("p.delp", "twin.delp")
    Path("locked.delp").touch(0o444)
    assert "read-only" in run(["add q", "save locked.delp", "save"], "p.delp").stderr
    assert (Path("locked.delp").read_text(), Path("twin.delp").read_text().split()) == ("", ["p.", "q."])


def test_includes_tables_functions_sums_and_dates():
    arguments = split_policy.write(Path("rules"))
    assert run(split_policy.QUERIES, *arguments).stdout == split_policy.ANSWERS
    changes = ["add waived(c2)", "retract free: ~pay(C) -< booked(C, F), F = free", "add expense(c4, 99, 481)"]
    assert answers([*changes, "pay(C)", "save copy.delp", "load", "pay(C)"], *arguments) == " ".join(["YES"] * 8)
    assert Path("rules/scope.delp").read_text() == split_policy.FILES["scope.delp"]
    for directive in ('#include "rules/scope.delp"', '#table t from "rules/claims.csv"'):
        assert "only a program in a file" in run([f"add {directive}"]).stderr


def test_a_case_that_fails_is_marked_and_the_rest_go_on():
    result = run(["add n(1). n(0). p(X) -< n(X), _ is 1 / X", "p(X)"])
    assert (result.stdout, result.stderr.count("error: ")) == ("Added.\np(0): ERROR\np(1): YES\n", 1)


def test_only_agreement_changes_the_agent():
    Path("an expert.delp").write_text(Path(path_of("expert")).read_text())
    consult = f"consult 'an expert.delp' {QUERY}"
    lines = [consult, QUERY, "save wiser.delp", "undo", QUERY, "add #keep has_new_product/1", consult, QUERY]
    assert answers(lines, "example:sceptic") == "YES YES NO NO NO"
    assert delpasp.load("wiser.delp").query(QUERY)


DOCTOR = '#agent "dr". pain(ann). take(X) -< pain(X). ~take(X) -< pain(X), allergic(X).'


@pytest.mark.parametrize(
    ("at_start", "options", "expected"),
    [
        ([], "", "NO NO"),
        ([], "--unknown-facts overrule", "YES YES"),
        (["--unknown-facts", "overrule"], "", "YES YES"),
        (["--unknown-facts", "overrule"], "--unknown-facts tell", "NO NO"),
    ],
)
def test_a_fact_that_the_expert_does_not_know(at_start, options, expected):
    Path("dr.delp").write_text(DOCTOR)
    lines = ["add pain(ann). allergic(ann). ~take(X) -< pain(X), allergic(X)", f"consult dr.delp take(ann) {options}"]
    said = run([*lines, "take(ann)", "show"], *at_start).stdout
    assert answers([*lines, "take(ann)"], *at_start) == expected
    assert ("use --unknown-facts tell" in said, "#agreed" in said) == (
        not (at_start or options),
        bool(at_start or options),
    )


@pytest.mark.parametrize(("statement", "options"), [("#personal allergic/1", ""), ("p", "--personal allergic/1")])
def test_personal_facts(statement, options):
    Path("dr.delp").write_text(DOCTOR)
    lines = [f"add allergic(ann). {statement}", f"consult dr.delp take(ann) {options}", "show"]
    assert '#agreed ~take(ann) by "dr".' in run(lines).stdout


def test_rules_carry_over_and_agreements_have_names():
    Path("dr.delp").write_text(DOCTOR)
    Path("blog.delp").write_text("~take(ann).")
    taught = ["consult dr.delp take(X) --learn rules --expert-name 'the clinic'", "add pain(bo)", "take(bo)"]
    assert answers(taught).endswith("YES")
    agreed = ["consult dr.delp take(ann) --expert-name 'the clinic'"]
    assert 'Overturned:\n  #agreed take(ann) by "the clinic".' in run([*agreed, "consult blog.delp take(ann)"]).stdout
    trusting = [*agreed, 'add #trust "the clinic" > "blog"', "consult blog.delp take(ann)", "take(ann)"]
    assert answers(trusting) == "YES YES YES"
    assert "--unknown-facts [" in run(["help consult"]).stdout


def test_a_remote_expert_and_one_that_is_not_there():
    pytest.importorskip("uvicorn")
    command = [sys.executable, "-m", "delpasp", "serve", "example:expert", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server, socket.socket() as deaf:
        try:
            deaf.bind(("127.0.0.1", 0))
            urls = [f"http://127.0.0.1:{deaf.getsockname()[1]}", server.stdout.readline().split()[-1]]
            lines = [line for url in urls for line in (f"consult {url} {QUERY}", QUERY)]
            assert answers(lines, "example:client") == "NO YES YES"
        finally:
            server.kill()


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("s", ["save ", "scared", "show "]),
        ("help s", ["save ", "show "]),
        ("~fl", ["flies"]),
        ("add p(X) -< bird(X), sc", ["scared"]),
        ("load s", ["some\\ folder/"]),
        ("load some\\ f", ["folder/"]),
        ("load some\\ folder/", ["a.delp "]),
        ('consult "some folder/a', ['a.delp" ']),
        ("consult some\\ folder/a.delp sc", ["scared"]),
        ("load ~/s", ["some\\ folder/"]),
        ("load example:bird", ["example:birds "]),
        ("save ex", []),
        ("load missing/", []),
    ],
)
def test_completions(typed, offered):
    Path("some folder").mkdir()
    for name in ("a.delp", ".hidden", "\x1b[2J"):
        Path("some folder", name).touch()
    assert completions(typed, delpasp.load(path_of("birds")).program) == offered


def test_the_history_is_bounded_and_stays_private():
    history, path = PrivateHistory(), Path("state/delpasp/history")
    for number in range(2 * KEPT + 1):
        history.store_string(f"p({number})")
    recalled = PrivateHistory().load_history_strings()[::-1]
    assert recalled == path.read_text().split() == [f"p({n})" for n in range(KEPT + 1, 2 * KEPT + 1)]
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_history_that_cannot_be_written_costs_one_warning(capsys):
    Path("state").touch()
    history = PrivateHistory()
    assert history.load_history_strings() == []
    history.append_string("p")
    history.append_string("q")
    assert history.get_strings() == ["p", "q"]
    assert capsys.readouterr().err.count("warning") == 1
