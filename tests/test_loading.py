"""Programs in several files, with their tables and functions."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

import delpasp
from delpasp.cli.options import Loader
from delpasp.language.parser import parse_clause


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(**files):
        """`a__b_csv` stands for a/b.csv."""
        for name, text in files.items():
            path = Path(".".join(name.replace("__", "/").rsplit("_", 1)))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else text.encode())

    return write


def answers(agent):
    return {result.query: result.answer for result in agent.answers()}


def command(*arguments, stdin=""):
    root = str(Path(delpasp.__file__).parents[1])
    run = [sys.executable, "-m", "delpasp", *arguments]
    return subprocess.run(run, input=stdin, text=True, capture_output=True, env=os.environ | {"PYTHONPATH": root})


def test_each_file_is_read_once_and_from_the_folder_of_the_one_that_names_it(write):
    write(
        p_delp='#include "lib/a.delp", "lib/../lib/a.delp". #agent "top". ok -< a, b.',
        lib__a_delp='#include "b.delp". #include "../p.delp". #agent "library". a.',
        lib__b_delp="b.",
        b_delp="wrong.",
    )
    agent = delpasp.load("p.delp")
    assert answers(agent) == {"a": "yes", "b": "yes", "ok": "yes"}
    assert [Path(file).name for file in agent.program.files] == ["b.delp", "a.delp", "p.delp"]
    assert (agent.program.name, str(agent.program.place(parse_clause("b")))) == ("top", "lib/b.delp:1:1")


def test_a_long_chain_of_files(write):
    write(**{f"f{n}_delp": f'#include "f{n + 1}.delp". p({n}).' for n in range(1500)}, f1500_delp="")
    assert len(list(delpasp.load("f0.delp").answers("p(X)"))) == 1500


@pytest.mark.parametrize(
    ("included", "message"),
    [
        ("a.\nb -< (.", "lib/a.delp:2"),
        ("\n~ok.", "lib/a.delp:2:1"),
        ('\n\n#include "gone.delp".', "lib/a.delp:3:1: cannot include gone.delp: there is no such file"),
        ('#include "..".', "it is not a file"),
        ('#include "a\\x00b".', "there is no such file"),
        ('\n#table t from "gone.csv".', "lib/a.delp:2:1: cannot read lib/gone.csv"),
        ("r: x -< ok.", "already names the rule at lib/a.delp:1:1"),
    ],
)
def test_an_error_names_the_right_file(write, included, message):
    write(p_delp='#include "lib/a.delp". ok. r: y -< ok.', lib__a_delp=included)
    with pytest.raises(delpasp.DelpError) as raised:
        delpasp.load("p.delp")
    assert message in str(raised.value)


def test_a_link_counts_as_the_file_that_it_leads_to(write):
    write(lib__p_delp='#include "a.delp".', lib__a_delp="a.")
    os.symlink("lib/p.delp", "link.delp")
    assert answers(delpasp.load("link.delp")) == {"a": "yes"}


def test_a_list_of_files_is_one_program(write):
    write(rules_delp="r: p -< a. s: ~p -< a, b.", more__facts_delp="a. b. r > s.", out__keep_txt="")
    agent = delpasp.load(["rules.delp", Path("more/facts.delp"), "./rules.delp"])
    agent.save("out/all.delp")
    assert agent.query("p").answer == delpasp.load("out/all.delp").query("p").answer == "yes"
    with pytest.raises(delpasp.DataError, match="is an input"):
        agent.save("more/facts.delp")


@pytest.mark.parametrize("directive", ['#include "a.delp".', '#table t from "t.csv".', "#drop a."])
def test_only_a_file_may_name_files(write, directive):
    write(a_delp="a.", t_csv="x\n1\n", p_delp="b.")
    for refused in (lambda: delpasp.parse(directive), lambda: delpasp.load("p.delp").add(directive)):
        with pytest.raises(delpasp.ProgramError, match="only a program in a file"):
            refused()
    assert "only a program in a file" in command("query", "-", "a", stdin=directive).stderr


def test_text_may_name_files_in_a_folder_that_is_given(write):
    write(lib__a_delp="a.", lib__t_csv="x\n1\n")
    agent = delpasp.parse('#include "a.delp". #table t from "t.csv".', folder="lib")
    agent.save("saved.delp")
    assert answers(agent) == answers(delpasp.load("saved.delp")) == {"a": "yes", "t(1)": "yes"}


def test_a_drop_that_no_longer_matches_is_warned_of(write):
    write(p_delp='#include "a.delp".\n#drop a.\n#drop b.', a_delp="a.")
    assert list(map(str, delpasp.load("p.delp").warnings)) == [
        "p.delp:3:1: warning: no included file has `b`, so this drops nothing"
    ]


POLICY = '#table age(name, years) from "data/people.csv".\nadult(P) -< age(P, A), A >= 18.\n'


def test_facts_replace_a_table_and_take_its_columns(write):
    write(p_delp=POLICY, data__people_csv="name,years\nann,30\n", new_csv="town,years,name\nx,40,bo\n")
    agent = delpasp.load("p.delp", facts={"age": "new.csv"})
    assert answers(agent) == {"adult(bo)": "yes", "age(bo, 40)": "yes"}
    for table in ("new.csv", "data/people.csv"):
        with pytest.raises(delpasp.DataError, match="is an input"):
            agent.save(table)


@pytest.mark.parametrize("rows", [[("cy", 50)], []])
def test_rows_that_replace_a_table_still_do_once_saved(write, rows):
    write(p_delp=POLICY + '#table other from "data/people.csv".', data__people_csv="name,years\nann,30\n")
    agent = delpasp.load("p.delp", facts={"age": rows})
    agent.save("p.delp")
    assert answers(delpasp.load("p.delp")) == answers(agent)
    assert agent.query("adult(ann)").answer == "undecided"


def test_a_program_saved_with_its_tables_needs_no_file(write):
    write(p_delp=POLICY, data__people_csv="name,years\nann,30\n")
    agent = delpasp.load("p.delp")
    assert answers(delpasp.parse(agent.to_text(tables=True))) == answers(agent) != {}


def test_a_table_that_is_named_twice_is_held_once(write):
    write(p_delp='#include "a.delp". #table t from "t.csv".', a_delp='#table t from "t.csv".', t_csv="x\n1\n")
    assert len(list(delpasp.load("p.delp").program.table_blocks())) == 1


@pytest.mark.parametrize(
    "slip",
    [
        lambda: delpasp.load("p.delp").add("ok(P) -< adult(P), not baned(P)."),
        lambda: delpasp.load("p.delp").add("ok(P) -< age(P, old)."),
        lambda: delpasp.load("p.delp").add_facts("age", [("bo", 1, 2)]),
        lambda: delpasp.load("p.delp", facts={"age": [("bo",)]}),
        lambda: delpasp.parse("#input a/1. ok -< not b(1)."),
    ],
)
def test_slips_are_refused_on_every_route(write, slip):
    write(p_delp=POLICY, data__people_csv="name,years\nann,30\n")
    with pytest.raises(delpasp.ProgramError, match=r"nothing supplies|never match|arguments here"):
        slip()


FUNCTIONS = """
from __future__ import annotations
import dataclasses
from math import floor

@dataclasses.dataclass
class Rate:
    value: int

def _half(n): return n / 2
def double(n): return floor(n * Rate(2).value)
def is_big(n): return n > 10
"""


def test_functions_come_from_a_file_and_travel_as_its_text(write):
    write(p_delp="n(3). n(8). big(X) -< n(X), double(X, Y), is_big(Y).", f_py=FUNCTIONS)
    agent = delpasp.load("p.delp", functions="f.py")
    assert set(agent.program.functions) == {"double", "is_big"}
    assert command("query", "p.delp", "big(X)", "--functions", "f.py").stdout == "big(8): YES\n"
    with pytest.raises(delpasp.DataError, match="is an input"):
        agent.save("f.py")
    Path("agent.pickle").write_bytes(pickle.dumps(agent))
    os.remove("f.py")
    code = "import pickle; print(pickle.load(open('agent.pickle', 'rb')).query('big(8)'))"
    root = str(Path(delpasp.__file__).parents[1])
    assert (
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONPATH": root}) == b"big(8): YES\n"
    )


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("def f(): pass\n1 / 0", "f.py:2:1: this Python file failed with ZeroDivisionError"),
        ("x = 1\ndef f(:", "f.py:2:1: this Python file failed with SyntaxError"),
        ("raise SystemExit", "failed with SystemExit"),
        ("from math import floor", "defines no function"),
    ],
)
def test_a_faulty_file_of_functions_is_an_error_with_its_line(write, code, message):
    write(p_delp="a.", f_py=code)
    result = command("query", "p.delp", "a", "--functions", "f.py")
    assert (result.returncode, message in result.stderr, "Traceback" in result.stderr) == (1, True, False)


def test_an_encoding_applies_to_included_files_but_not_to_the_examples(write):
    write(p_delp='#include "a.delp".'.encode("utf-16-le"), a_delp="café.".encode("utf-16-le"))
    assert answers(delpasp.load("p.delp", encoding="utf-16-le")) == {"café": "yes"}
    table = "applicant=example:guarantors.csv"
    result = command("query", "example:birds", "flies(tina)", "--facts", table, "--encoding", "utf-16-le")
    assert (result.stdout, result.stderr) == ("flies(tina): YES\n", "")


def test_a_secret_may_name_a_row_as_the_file_spells_it(write):
    write(p_delp='#table born from "t.csv". #private born(_, "31/12/1990").', t_csv="who,day\nann,31/12/1990\n")
    assert [guard.target[2] for guard in delpasp.load("p.delp").program.settings.guards] == ["1990-12-31"]


@pytest.mark.parametrize(
    "misuse",
    [
        lambda: delpasp.load(3),
        lambda: delpasp.load([]),
        lambda: delpasp.load(["p.delp", None]),
        lambda: delpasp.load("p.delp", encoding=8),
        lambda: delpasp.load("p.delp", timeout="5"),
        lambda: delpasp.parse("a.", facts="t.csv"),
        lambda: delpasp.parse("a.", facts=["ab"]),
        lambda: delpasp.parse("a.", facts={1: []}),
        lambda: delpasp.parse("a.", functions=[len]),
        lambda: delpasp.parse("a.", functions={"f": 1}),
        lambda: delpasp.parse("a.", header="no"),
        lambda: delpasp.parse("a.", folder=1),
        lambda: delpasp.parse("a.").add(None),
        lambda: delpasp.parse("a.").add_facts(None, []),
        lambda: delpasp.parse("a.").add_table("t", [(1,)]),
        lambda: delpasp.parse("a.").save(None),
        lambda: delpasp.parse("a.").save("x.delp", inputs="p.delp"),
        lambda: delpasp.parse("a.").to_text(tables="no"),
        lambda: delpasp.parse("a.").query("a").explain(limit="9"),
    ],
)
def test_a_wrong_type_is_told_what_was_expected(write, misuse):
    write(p_delp="a.")
    with pytest.raises(delpasp.ProgramError, match=r"^expected "):
        misuse()


def test_a_table_that_programs_share_takes_the_columns_of_each(write):
    other = '#table age(years, name) from "gone.csv".\nadult(P) -< age(A, P), A >= 50.\n'
    write(all__a_delp=POLICY, all__b_delp=other, new_csv="town,years,name\nx,40,bo\n")
    printed = command("query", "all", "adult(bo)", "--facts", "age=new.csv").stdout
    assert printed == "all/a.delp: adult(bo): YES\nall/b.delp: adult(bo): UNDECIDED\n"
    assert (
        "bo,yes,undecided" in command("diff", "all/a.delp", "all/b.delp", "adult(P)", "--facts", "age=new.csv").stdout
    )


def test_a_secret_is_held_against_the_tables_too(write):
    write(t_csv="who,pay\nann,98765\n")
    for near_miss in (
        lambda: delpasp.parse("#private pay/1.", facts={"pay": "t.csv"}),
        lambda: delpasp.parse("#private pay/1.").add_table("pay", "t.csv"),
    ):
        with pytest.raises(delpasp.ProgramError, match="hides nothing; did you mean pay/2"):
            near_miss()
    assert delpasp.parse("#private pay/2. pay(bo).", facts={"pay": "t.csv"}).warnings == []


def test_a_command_joins_with_facts_that_are_still_text(tmp_path):
    """The first few goals search the text, and the later ones use an index of all the facts."""
    facts = "".join(f"owes(c{n}, {n % 7}).\n" for n in range(9000))
    (path := tmp_path / "p.delp").write_text(facts + "deep(C) -< owes(C, N), N > 3.")
    agent = Loader(None, (), False, None).build(str(path))
    cases = range(0, 9000, 450)
    assert [bool(agent.query(f"deep(c{n})")) for n in cases] == [n % 7 > 3 for n in cases]
