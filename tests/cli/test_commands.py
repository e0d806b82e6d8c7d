"""`query`, `session` and `example`, as users run them."""

import json
import os
import re
import shutil
import subprocess
import sys
from types import SimpleNamespace

import click
import pytest
from cases import ROOT

from delpasp import cli, examples

ACME = "buy_stocks(acme)"


@pytest.fixture
def run(tmp_path):
    def run(*arguments, stdin=""):
        command = [sys.executable, "-m", "delpasp", *arguments]
        done = subprocess.run(command, input=stdin, capture_output=True, text=True, cwd=tmp_path)
        assert "Traceback" not in done.stderr
        return done

    shutil.copy(examples.path_of("client"), tmp_path)
    (tmp_path / "pairs.csv").write_text("a,b\nx,y\n")
    return run


def test_query_prints_one_line_a_result(run):
    done = run("query", "example:birds", "flies(X)", "swims(tina)")
    assert done.stdout == "flies(rocky): NO\nflies(tina): YES\nflies(tweety): NO\nswims(tina): UNKNOWN\n"
    line = json.loads(run("query", "example:birds", "--from", "-", "--json", stdin="flies(tina).\n").stdout)
    assert (line["query"], line["answer"]) == ("flies(tina)", "yes")
    assert run("query", "-", "p", "--criterion", "none", stdin="a. b. p -< a, b. ~p -< a.").stdout == "p: UNDECIDED\n"


def test_json_has_the_bindings_with_exact_numbers(run):
    program = 'owes("Acme Corp", 0.1, [true, 1r3], f(x), 12345678901234567890.5).'
    lines = run("query", "-", "owes(Who, _, L, F, Sum)", "absent", "--json", stdin=program).stdout.splitlines()
    listed, ground = (json.loads(line, parse_float=str)["bindings"] for line in lines)
    assert (listed, ground) == (
        {"Who": "Acme Corp", "L": [True, "1r3"], "F": "f(x)", "Sum": "12345678901234567890.5"},
        {},
    )


FAILING = "n(1). n(0). n(2). p(X) -< n(X), _ is 1 / X. q(X, Y) -< n(X), Y is 2 / X."


@pytest.mark.parametrize(
    ("queries", "printed"),
    [
        (["p(1)", "p(0)", "p(2)"], "p(1): YES\np(0): ERROR\np(2): YES\n"),
        (["p(X)"], "p(0): ERROR\np(1): YES\np(2): YES\n"),
        (["q(X, Y)"], "q(0, Y): ERROR\nq(1, 2): YES\nq(2, 1): YES\n"),
        (["p(0)"], ""),
    ],
)
def test_a_case_that_fails_is_marked_and_the_rest_go_on(run, queries, printed):
    done = run("query", "-", *queries, stdin=FAILING)
    assert (done.returncode, done.stdout, done.stderr.count("error: <stdin>:1:")) == (1, printed, 1)


@pytest.mark.parametrize(
    ("arguments", "stdin"),
    [
        (["query", "p.delp", "ok(1044)"], ""),
        (["query", ".", "ok(1044)"], ""),
        (["query", "p.delp", "--from", "-"], 'ok("0012")\nok(1044)'),
        (["repl", "p.delp"], "ok(1044)"),
    ],
)
def test_a_number_for_an_id_that_is_text_is_refused(run, tmp_path, arguments, stdin):
    (tmp_path / "ids.csv").write_text("id\n0012\n1044\n")
    (tmp_path / "p.delp").write_text('#table id from "ids.csv". ok(X) -< id(X).')
    done = run(*arguments, stdin=stdin)
    assert 'write "1044"' in done.stderr and "UNDECIDED" not in done.stdout


def test_many_failures_are_counted_and_json_says_why_for_each(run):
    program = "p(X) -< n(X), _ is X / 0." + "".join(f"n({n})." for n in range(50))
    done = run("query", "-", "p(X)", "--json", stdin=program)
    lines = list(map(json.loads, done.stdout.splitlines()))
    assert [(line["bindings"]["X"], line["answer"], line["error"]) for line in lines] == [
        (n, None, "invalid") for n in range(50)
    ]
    assert (done.stderr.count("error: <stdin>"), "30 more queries failed" in done.stderr) == (20, True)


def test_a_case_that_reaches_a_limit_on_size_is_marked(run):
    done = run("query", "-", "deep", "t(z)", stdin="t(z). t(s(X)) -< t(X). deep -< t(X), absent(X). deep -< t(X).")
    assert (done.returncode, done.stdout, "nested" in done.stderr) == (3, "deep: LIMIT\nt(z): YES\n", True)


def test_click_is_told_to_leave_a_tilde_alone_on_windows(monkeypatch, capsys):
    """There it would turn `~flies(tweety)` into the home folder of a user of that name."""
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(click.core, "_expand_args", lambda arguments: [one.replace("~", "/home/") for one in arguments])
    monkeypatch.setattr(sys, "argv", ["delpasp", "query", "example:birds", "~flies(tweety)"])
    monkeypatch.setattr(cli, "leave", lambda _: None)
    cli.main()
    assert capsys.readouterr().out == "~flies(tweety): YES\n"


@pytest.mark.parametrize(
    ("arguments", "stdin", "status", "message"),
    [
        (["query", "-", "a"], "a.\nb -< a\nc.", 1, "<stdin>:2:7: a dot is missing"),
        (["query", "-", "a"], "p.\nq.\n~p <- q.", 1, "<stdin>:3:1: the facts and strict rules contradict"),
        (["query", "absent.delp", "a"], "", 1, "absent.delp"),
        (["query", "example:birds"], "", 2, "--all"),
        (["query", "example:birds", "a", "--criterion", "newest"], "", 2, "no criterion"),
        (["explain", "client.delp", "a", "-o", "client.delp"], "", 1, "would overwrite"),
        (["export", "example:birds", "--facts", "t=pairs.csv:a,b", "-o", "pairs.csv"], "", 1, "would overwrite"),
        (["query", "client.delp", "okk(X)"], "", 0, "its predicate is unknown"),
        (["example", "absent"], "", 1, "choose from"),
        (["session", "example:expert", "client.delp", "buy_stocks("], "", 1, "expected a term"),
        (["session", "example:expert", "client.delp", ACME, "--strategy", "informed"], "", 2, "--known"),
        (["session", "client.delp", "example:client", ACME, "-o", "client.delp"], "", 1, "would overwrite"),
    ],
)
def test_a_refusal_names_its_cause(run, arguments, stdin, status, message):
    done = run(*arguments, stdin=stdin)
    assert (done.returncode, done.stdout, message in done.stderr) == (status, "", True)


def test_a_session_saves_the_client_in_place(run):
    done = run("session", "example:expert", "client.delp", ACME, "-o", "client.delp", "--json")
    record = json.loads(done.stdout)
    assert (done.returncode, record["outcome"], record["answer"], record["format_version"]) == (0, "agreed", "yes", 1)
    assert [step["rule"] for step in record["steps"]] == ["t1", "t3", "t5", "t6", "t2"]
    assert run("query", "client.delp", ACME).stdout == f"{ACME}: YES\n"


@pytest.mark.parametrize(("replies", "status"), [("y\ny\ny\n", 0), ("y\nn\n", 4), ("", 4)])
def test_an_interactive_session_writes_nothing_without_agreement(run, tmp_path, replies, status):
    done = run("session", "example:expert", "client.delp", ACME, "--interactive", "-o", "new.delp", stdin=replies)
    assert (done.returncode, (tmp_path / "new.delp").exists()) == (status, status == 0)
    assert "+ has_new_product(acme)." in done.stderr


def test_context_tables_and_strategy(run, tmp_path):
    (tmp_path / "mine.delp").write_text("has_new_product(magma).")
    (tmp_path / "fusions.csv").write_text("a,b\nmagma,steel\n")
    options = ["--context", "mine.delp", "--known", "client.delp", "--json"]
    options += ["--facts", "in_fusion=fusions.csv", "--expert-facts", "in_fusion=fusions.csv"]
    record = json.loads(run("session", "example:expert", "client.delp", "buy_stocks(magma)", *options).stdout)
    assert (record["outcome"], record["strategy"], record["summary"]["arguments_sent"]) == ("agreed", "informed", 2)


def test_the_manual_has_every_command_and_exit_status():
    page = (ROOT / "docs" / "commands.md").read_text("utf-8")
    assert re.findall(r"(?m)^\| `([a-z]+) ", page) == list(cli.COMMANDS)
    statuses = ", ".join(re.findall(r"(?m)^\| ([\d, ]+) \|", page)).split(", ")
    assert list(map(int, statuses)) == [0, cli.BAD_INPUT, 2, cli.LIMIT, cli.NO_AGREEMENT, cli.BAD_EXPERT, 130, 141]


def test_every_example_is_listed_and_has_no_warnings(run):
    names = [line.split()[0] for line in run("example").stdout.splitlines()]
    assert names == examples.names()
    assert run("example", "birds").stdout.startswith("% Which birds fly")
    done = run("check", *(f"example:{name}" for name in names if "." not in name and not name.startswith("lending")))
    assert (done.returncode, "warning:" in done.stdout) == (0, False)
