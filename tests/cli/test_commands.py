"""`query`, `session` and `example`, as users run them."""

import json
import shutil
import subprocess
import sys

import pytest

from delpasp import examples

ACME = "buy_stocks(acme)"


@pytest.fixture
def run(tmp_path):
    def run(*arguments, stdin=""):
        command = [sys.executable, "-m", "delpasp", *arguments]
        done = subprocess.run(command, input=stdin, capture_output=True, text=True, cwd=tmp_path)
        assert "Traceback" not in done.stderr
        return done

    shutil.copy(examples.path_of("client"), tmp_path)
    return run


def test_query_prints_one_line_a_result(run):
    done = run("query", "example:birds", "flies(X)", "swims(tina)")
    assert done.stdout == "flies(rocky): NO\nflies(tina): YES\nflies(tweety): NO\nswims(tina): UNKNOWN\n"
    line = json.loads(run("query", "example:birds", "--from", "-", "--json", stdin="flies(tina).\n").stdout)
    assert (line["query"], line["answer"]) == ("flies(tina)", "yes")
    assert run("query", "-", "p", "--criterion", "none", stdin="a. b. p -< a, b. ~p -< a.").stdout == "p: UNDECIDED\n"


@pytest.mark.parametrize(
    ("arguments", "stdin", "status", "message"),
    [
        (["query", "-", "a"], "a.\nb -< a\nc.", 1, "<stdin>:2:7: a dot is missing"),
        (["query", "-", "a"], "p.\nq.\n~p <- q.", 1, "<stdin>:3:1: the facts and strict rules contradict"),
        (["query", "absent.delp", "a"], "", 1, "absent.delp"),
        (["query", "example:birds"], "", 2, "--all"),
        (["query", "example:birds", "a", "--criterion", "newest"], "", 2, "no criterion"),
        (["explain", "client.delp", "a", "-o", "client.delp"], "", 2, "would overwrite"),
        (["export", "example:birds", "--facts", "t=client.delp:a,b", "-o", "client.delp"], "", 2, "would overwrite"),
        (["query", "client.delp", "okk(X)"], "", 0, "its predicate is unknown"),
        (["example", "absent"], "", 1, "choose from"),
        (["session", "example:expert", "client.delp", "buy_stocks(X)"], "", 1, "variables"),
        (["session", "example:expert", "client.delp", ACME, "--strategy", "informed"], "", 2, "--known"),
        (["session", "client.delp", "example:client", ACME, "-o", "client.delp"], "", 2, "would overwrite"),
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


def test_every_example_is_listed_and_has_no_warnings(run):
    names = [line.split()[0] for line in run("example").stdout.splitlines()]
    assert names == examples.names()
    assert run("example", "birds").stdout.startswith("% Which birds fly")
    done = run("check", *(f"example:{name}" for name in names if "." not in name and not name.startswith("lending")))
    assert (done.returncode, "warning:" in done.stdout) == (0, False)
