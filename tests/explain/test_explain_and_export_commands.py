import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from delpasp import DataError, load
from delpasp.cli import delpasp

TINA = ("explain", "example:birds", "flies(tina)")


def run(*words):
    return CliRunner().invoke(delpasp, list(map(str, words)))


def process(*words, **environment):
    command = [sys.executable, "-m", "delpasp", *words]
    return subprocess.run(command, capture_output=True, env=os.environ | environment, check=True)


@pytest.mark.parametrize(
    ("command", "name", "start"),
    [
        (TINA, "a.txt", "flies(tina): YES"),
        (TINA, "a.json", '{"query"'),
        (TINA, "a.dot", "digraph"),
        (TINA, "a.mmd", "%%{init"),
        (TINA, "a.SVG", "<svg"),
        (TINA, "a.html", "<!DOCTYPE html>"),
        (TINA, "a.htm", "<!DOCTYPE html>"),
        ((*TINA, "--format", "dot"), "a.svg", "digraph"),
        (("export", "example:birds"), "a.lp", "% The arguments"),
        (("export", "example:birds"), "a.apx", "arg(a1)."),
        (("export", "example:birds"), "a.af", "p af"),
        (("export", "example:birds"), "a.graphml", "<?xml"),
    ],
)
def test_the_name_of_the_file_picks_the_format(command, name, start, tmp_path):
    if start == "<svg":
        pytest.importorskip("pygraphviz")
    result = run(*command, "-o", tmp_path / name)
    assert (result.exit_code, result.output) == (0, "")
    assert (tmp_path / name).read_text("utf-8").startswith(start)


@pytest.mark.parametrize("format", ["text", "json", "dot", "mermaid", "svg", "html"])
@pytest.mark.parametrize(("query", "words"), [("flys", "flies/1"), ("flies(bob)", "lacks bird(bob)")])
def test_every_format_explains_an_answer_that_has_no_tree(format, query, words):
    if format == "svg":
        pytest.importorskip("pygraphviz")
    assert words in run("explain", "example:birds", query, "-f", format).stdout.replace("#47;", "/")


@pytest.mark.parametrize("command", ["explain", "export"])
@pytest.mark.parametrize("name", ["p.delp", "more.delp", "u.csv"])
def test_no_input_is_overwritten(command, name, tmp_path):
    files = {"p.delp": '#include "more.delp". #table u from "u.csv".', "more.delp": "p -< u(_).", "u.csv": "id\na\n"}
    for file, text in files.items():
        (tmp_path / file).write_text(text)
    result = run(command, tmp_path / "p.delp", "p", "-o", tmp_path / name)
    assert result.exit_code == 1 and name in result.stderr
    with pytest.raises(DataError):
        load(tmp_path / "p.delp").query("p").explain().save(tmp_path / name)
    assert (tmp_path / name).read_text() == files[name]


def test_a_number_typed_for_an_id_that_is_text_is_refused(tmp_path):
    (tmp_path / "u.csv").write_text("id\n0012\n1044\n")
    (tmp_path / "p.delp").write_text('#table u from "u.csv". p(X) -< u(X).')
    result = run("explain", tmp_path / "p.delp", "p(1044)")
    assert result.exit_code == 1 and '"1044"' in result.stderr


def test_the_criterion_applies():
    assert json.loads(run(*TINA, "--json", "--criterion", "none").stdout)["answer"] == "undecided"
    graphs = [run("export", "example:birds", "-f", "apx", *more).stdout for more in ((), ("--criterion", "none"))]
    assert graphs[0].count("att(") < graphs[1].count("att(")


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (("explain", "example:birds", "flies(X)"), 1, "flies(X) has variables"),
        (("explain", "example:birds", "flies("), 1, "error:"),
        (("explain", "absent.delp", "p"), 1, "cannot read absent.delp"),
        ((*TINA, "-o", "absent/why.txt"), 1, "cannot write absent/why.txt"),
        ((*TINA, "--json", "-f", "svg"), 2, "give one of them"),
        ((*TINA, "--limit", "0"), 2, "--limit"),
        ((*TINA, "-o", "why.png"), 2, "cannot write PNG"),
        (("export", "example:birds", "-f", "apx", "--limit", "1"), 3, "raise --limit"),
    ],
)
def test_refusals(words, status, message):
    result = run(*words)
    assert (result.exit_code, result.stdout) == (status, "") and message in result.stderr


@pytest.mark.parametrize(
    "command", [("explain", "example:expert", "buy_stocks(acme)", "--full", "--json"), ("export", "example:expert")]
)
def test_output_is_the_same_on_every_run(command):
    first, second = (process(*command, PYTHONHASHSEED=seed) for seed in "12")
    assert first.stdout == second.stdout and first.stderr == b""


def test_a_narrow_encoding_gets_plain_branches_and_no_colour():
    text = process(*TINA, "--full", PYTHONIOENCODING="ascii").stdout
    assert b"`- [D] A2" in text and b"\x1b" not in text


def test_a_terminal_gets_colour():
    pexpect = pytest.importorskip("pexpect")
    for setting, is_coloured in (("", True), ("1", False)):
        child = pexpect.spawn(sys.executable, ["-m", "delpasp", *TINA], env=os.environ | {"NO_COLOR": setting})
        assert (b"\x1b[32m" in child.read()) == is_coloured


def test_query_imports_none_of_this():
    imported = process("query", "example:birds", "flies(tina)", PYTHONPROFILEIMPORTTIME="1").stderr
    assert b"delpasp.agent" in imported
    assert not any(name in imported for name in (b"delpasp.explain", b"jinja2", b"networkx", b"pygraphviz"))
