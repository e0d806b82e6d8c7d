"""A policy and its data that miss each other are refused, and what only looks like that is not."""

# ruff: noqa: E501

import re
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from click.testing import CliRunner

import delpasp
from delpasp.checks.query_keys import refuse_mistyped
from delpasp.checks.slips import bears_on_slips, slips, unsupplied
from delpasp.cli import delpasp as command

SUM = "c(a). high(C) -< c(C), T = #sum{A, K : cost(C, K, A)}, T > 30."
MEALS = "c,k,a|a,meal,20|a,taxi,20|a,meal,20.0"
REFUSED = [
    ("ok(P) -< u(P), not ban(P).", {"u": "id|ann|Ann", "ban": "id|ann"}, "differ only in case"),
    ("ok(P) -< u(P), clear(P). clear(P) -< not ban(P).", {"u": "id|007|123", "ban": "id|123"}, "P joins column `id` of ban.csv, which holds numbers"),
    ("ok(P) -< u(P), not ban(P).", {"u": "id|ann@x.org|bo", "ban": "id|Ann@x.org"}, "`ann@x.org` (u.csv, row 2), and column `id` holds `Ann@x.org` (ban.csv, row 2)"),
    ("ok(P) -< u(P), ban(Q), P \\= Q.", {"u": "id|ab1", "ban": "id|AB1"}, "differ only in case"),
    ("ok(P) -< u(P). ~ok(P) <- ban(P).", {"u": "id|ab1", "ban": "id|AB1"}, "the conflict over ok joins cells that differ only in case"),
    ("ok(P) -< u(P). ~ok(P) <- ban(P).", {"u": "id|007|123", "ban": "id|123"}, "the conflict over ok joins column `id` of ban.csv, which holds numbers"),
    ("ok(P) -< u(P).", {"u": "id|123", "~ok": "id|007|123"}, "the conflict over ok joins column `id` of u.csv, which holds numbers"),
    ("ok(C) -< fare(C, Free).", {"fare": "n,f|a,Public|b,Free"}, 'Free is a variable here, which matches every cell, but column `f` holds `Free` (fare.csv, row 3); write "Free"'),
    ("u(a). ok(C) -< u(C), not paid(C, Y).", {"paid": "n,f|a,N|b,Y"}, "Y is a variable here"),
    ("ok(C) -< job(C, full_time).", {"job": "n,f|a,Full-time"}, 'write "Full-time"'),
    ("ok(C) -< job(C, full_time).", {"job": "n,f|a,full time"}, 'write "full time"'),
    ("ban(123). u(a). ok(P) -< u(P), not ban(P).", {"ban": "id|007"}, "in the fact ban(123), 123 can never match"),
    ("u(a). ok(P) -< u(P), not ban(P).", {"ban": "n,why|a,x"}, "ban has 1 argument here, but ban.csv gives it 2 columns (n, why)"),
    ("u(a). ban(b). ok(P) -< u(P), not ban(P).", {"ban": "n,why|a,x"}, "gives it 2 columns"),
    ("ok(P) -< ban(P, _), not ban(P).", {"ban": "n,why|a,x"}, "gives it 2 columns"),
    ("u(a). ok(P) -< u(P), not ban(P, _).", {"ban": "n"}, "gives it 1 column (n); see that no column is missing"),
    ("u(a). ok(P) -< u(P).", {"~ok": "n,why|a,x"}, "gives it 2 columns"),
    ("#input ban/1.", {"ban": "n,why|a,x"}, "gives it 2 columns"),
    ("a -< N = #count{P : ban(P)}, N = 0.", {"ban": "n,why|a,x"}, "gives it 2 columns"),
    ("u(a). ok(P) -< u(P), not banned(P).", {"baned": "n|b"}, "nothing supplies banned, and no rule reads the table baned"),
    ("#input banned/1. u(a). ok(P) -< u(P), not banned(P).", {"Banned": "n|b"}, "no rule reads the table Banned"),
    ("late(P) -< ~paid(P).", {"paid": "n|b"}, "nothing supplies ~paid"),
    ("#input u/1. ok(P) -< u(P), not baned(P). banned(a).", {}, "nothing supplies baned/1; did you mean banned?"),
    ("#input u/2. late(A) -< u(A, B), days(A, B, D), D > 3.", {}, "--functions"),
    ("#input u/1. a -< N = #count{P : u(P), not gone(P)}, N > 0.", {}, "`#input gone/1.`"),
    ("#input owed/1. pay(P) -< owed(A), P = min(A, 600).", {}, "is not computed here"),
    ("near(P) -< zip(P, 12345).", {"zip": "n,z|a,01234|b,12345"}, 'write "12345", or give the column a type, as in `z: number`'),
    ("zip(c, 5). near(P) -< zip(P, 12345).", {"zip": "n,z|a,01234|b,12345"}, "can never match"),
    ('near(P) -< zip(P, "12345").', {"zip": "n,z|b,12345"}, "`z: text`"),
    ("ok(P) -< paid(P, true).", {"paid": "n,p|a,yes|b,no"}, "`p: boolean`"),
    ("ok(P) -< paid(P, true).", {"paid": "n,p|a,1|b,0"}, "`p: boolean`"),
    ("ok(P) -< paid(P, yes).", {"paid": "n,p|a,TRUE"}, "holds true and false"),
    ('ok(P) -< on(P, "31/12/2023").', {"on": "n,d|a,31/12/2023"}, "holds dates"),
    ("ok(P) -< on(P, 2023-12-31).", {"on": "n,d|a,31/12/23"}, "`d: date"),
    ("ok(C) -< fare(C, free).", {"fare": "n,f|a,Public|b,Free"}, 'column `f` holds `Free` (fare.csv, row 3); write "Free"'),
    ("ok(C) -< fare(C, free).", {"fare": "n,f|a,free|b,FREE"}, 'write "FREE" as well'),
    ("ok(C) -< fare(C, F), F \\= free.", {"fare": "n,f|b,Free"}, "`Free`"),
    ("ok(C) -< fare(C, F), F in [staff, free].", {"fare": "n,f|b,Free"}, "`Free`"),
    ("kind(F) <- fare(_, F). a -< not kind(free).", {"fare": "n,f|b,Free"}, "`Free`"),
    ("a -< N = #count{C : fare(C, free)}, N = 0.", {"fare": "n,f|b,Free"}, "`Free`"),
    ("embargo(freedonia). ok(P) -< from(P, C), not embargo(C).", {"from": "n,c|a,Freedonia"}, "`Freedonia`"),
    ("far(12345). ok(P) -< zip(P, Z), not far(Z).", {"zip": "n,z|a,01234|b,12345"}, "can never match"),
    ("ok(P) -< u(P), not ban(P).", {"u": "id|007|123", "ban": "id|123"}, "P joins column `id` of ban.csv, which holds numbers"),
    ("ok(P) -< u(P), ban(Q), P \\= Q.", {"u": "id|007|123", "ban": "id|123"}, "`id: text`"),
    ("ok(D) -< u(D), not shut(D).", {"u": "d|2023-12-31", "shut": "d|31/12/23"}, "`d: date(FORMAT)`"),
    ("ok(P) -< u(P), not ban(P).", {"u": "name|ann|bo", "ban": "ann|cy"}, "the header `ann` of ban.csv is a value elsewhere"),
    ("u(ann). ok(P) -< u(P), not ban(P).", {"ban": "ann"}, "--no-header"),
    ('#except zip(a, 1234).', {"zip": "n,z|a,01234|b,12345"}, "can never match"),
    ('#except on(a, "31.12.2023").', {"on": "n,d|a,31/12/2023"}, "can never match"),
    ("#private zip(X, 1234).", {"zip": "n,z|a,01234|b,12345"}, "can never match"),
    ("big(P) -< owes(P, A), A > 100.", {"owes": 'n,a|x,5|y,"$9,000.00"'}, "column `a` holds `$9,000.00` (owes.csv, row 3), which is text and not a number; give the column a type, as in `a: number`"),
    ("d(P, A) <- owes(P, A). big(B) -< d(_, A), B is A + 1.", {"owes": "n,a|x,12%"}, "`12%`"),
    ("big(P) -< owes(P, A), A > 100.", {"owes": "n,a|x,5|y,about 7"}, "`about 7` (owes.csv, row 3), which makes the whole column text"),
    ("big(P) -< owes(P, A), A > 100.", {"owes": "n,a|x,5|y,007"}, "`007`"),
    ("big -< T = #max{A : owes(_, A)}, T \\= 0.", {"owes": "n,a|x,$5"}, "`$5`"),
    ("late(C) -< on(C, D), D > 2024-06-30.", {"on": "n,d|a,31/12/23"}, "`d: date(FORMAT)`"),
    ("late(C) -< on(C, D), 2024-06-30 < D.", {"on": "n,d|a,45291"}, "column `d` of on.csv holds numbers, such as 45291"),
    ("late(C) -< on(C, D, E), D > E.", {"on": "n,d,e|a,20240630,2024-01-01"}, "D is compared with a date"),
    (SUM, {"cost": MEALS}, "cost.csv, row 2 and cost.csv, row 4 are equal, so this #sum would take them as one; add #row"),
    ("a -< N = #count{K : cost(_, K, _)}, N > 2.", {"cost": MEALS}, "#row"),
    (SUM + " cost(C, K, A) <- spent(C, K, A).", {"spent": MEALS}, "#row"),
]  # fmt: skip
ACCEPTED = [
    ("ok(C) -< fare(C, Free), Free \\= x. a -< fare(_, _Free), fare(_, Other).", {"fare": "n,f|a,Free|b,_Free"}),
    ('ok(C) -< job(C, full_time). ok(C) -< job(C, "full time").', {"job": "n,f|a,full time"}),
    ("ok(P) -< u(P), not never_given(P).", {"u": "n|a", "other": "n|b"}),
    ("ban(P) <- ban(P, _). u(a). ok(P) -< u(P), not ban(P).", {"ban": "n,why|a,x"}),
    ("#input ban/1. #input ban2/1. u(a). ok(P) -< u(P), not ~ban(P), not ban(P).", {"ban2": "n|b"}),
    ("ok(C) -< fare(C, free).", {"fare": "n,f|a,public"}),
    ("ok(C) -< fare(C, free), fare(C, 3).", {"fare": "n,f|a,"}),
    ('ok(C) -< fare(C, F), F in [free, "Free"].', {"fare": "n,f|a,free|b,Free"}),
    ("cap(c, none). ok(P) -< cap(P, none).", {"cap": "n,c|a,5"}),
    ("ok(P) -< until(P, never). ok(P) -< until(P, D), D \\= never, D > 2024-01-01.", {"until": "n,d|a,never|b,2025-01-01"}),
    ("pair(X, Y) -< u(X), u(Y), X < Y.", {"u": "n|007|123"}),
    ("ok(P) -< owes(P, _).", {"owes": "n,a|x,$5"}),
    ("staff(K) <- cost(_, K, _). a -< N = #count{K : staff(K)}, N > 1.", {"cost": MEALS}),
    ("a -< N = #max{A : cost(_, _, A)}, N > 1.", {"cost": MEALS}),
    (SUM, {"cost": "c,k,a|a,meal,|a,meal,|a,taxi,3"}),
    ("#except zip(gone, 7).", {"zip": "n,z|b,12345"}),
    ("ok(P) -< u(P), not a(P, _), not b(P, _).", {"u": "n|x", "a": "n,v|x,007", "b": "n,v|x,7"}),
]  # fmt: skip


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Each table is a file, whose lines are parted by bars."""
    monkeypatch.chdir(tmp_path)

    def write(text, tables):
        Path("p.delp").write_text(text)
        for name, lines in tables.items():
            Path(f"{name.lstrip('~')}.csv").write_text(lines.replace("|", "\n") + "\n")
        return {name: f"{name.lstrip('~')}.csv" for name in tables}

    return write


@pytest.mark.parametrize(("text", "tables", "message"), REFUSED)
def test_a_slip_is_refused_at_its_rule(text, tables, message, write):
    with pytest.raises(delpasp.ProgramError, match=re.escape(message)) as refusal:
        delpasp.load("p.delp", facts=write(text, tables))
    assert refusal.value.place.file == "p.delp"


@pytest.mark.parametrize(("text", "tables"), ACCEPTED)
def test_what_is_meant_is_accepted(text, tables, write):
    assert list(slips(delpasp.load("p.delp", facts=write(text, tables)).program)) == []


@pytest.mark.parametrize("words", ["query ok(a)", "explain ok(a)", "export ok(a)", "check", "repl"])
def test_every_command_refuses_a_slip(words, write):
    write("u(a). ok(P) -< u(P), not ban(P).", {"ban": "n,why|a,x"})
    name, *rest = words.split()
    result = CliRunner().invoke(command, [name, "p.delp", *rest, "--facts", "ban=ban.csv"], catch_exceptions=False)
    assert result.exit_code == 1 and "gives it 2 columns" in result.output


@pytest.mark.parametrize("make", [list, pd.DataFrame])
@pytest.mark.parametrize(
    ("rule", "rows"),
    [
        ("ok(P) -< t(P).", [("a", "x")]),
        ("ok(P) -< t(P, free).", [("a", "Free ")]),
        ("ok(P) -< t(P, 12345).", [("a", "12345")]),
        ("ok(P) -< t(P, D), D > 2024-06-30.", [("a", "31/12/2023")]),
        ("ok -< T = #sum{A, P : t(P, A)}, T > 1.", [("a", 1), ("a", 1)]),
    ],
)
def test_a_slip_is_refused_whichever_of_the_rule_and_the_rows_comes_second(rule, rows, make):
    with pytest.raises(delpasp.DataError):
        delpasp.parse(rule).add_facts("t", make(rows))
    with pytest.raises(delpasp.DataError):
        delpasp.parse("", facts={"t": make(rows)}).add(rule)


def test_case_counts_in_columns_that_are_declared_text(write):
    write("ok(P) -< u(P), not ban(P).", {"u": "id|aB", "ban": "id|Ab"})
    assert delpasp.load("p.delp", facts={"u": "u.csv:id:text", "ban": "ban.csv:id:text"}).query('ok("aB")')


def test_a_fact_that_is_added_beside_a_table_must_fit_it(write):
    agent = delpasp.load("p.delp", facts=write("ok(P) -< ban(P, _).", {"ban": "id,why|7,x"}))
    with pytest.raises(delpasp.DataError, match='"8" can never match'):
        agent.add('ban("8", y).')
    with pytest.raises(delpasp.DataError, match=r"no rule would read ban\(8\).*\(id, why\)"):
        agent.add("ban(8).")
    agent.add("ban(8, y). ban(9). ok(P) -< ban(P).")
    assert [one.query for one in agent.answers("ok(P)")] == ["ok(7)", "ok(8)", "ok(9)"]


def test_python_refuses_a_mistyped_key_whenever_the_table_came(write):
    write("", {"staff": "id|007|1044"})
    agent = delpasp.parse("ok(S) -< staff(S). pay(S, 5) -< ok(S).")
    assert not agent.query("ok(1044)")
    agent.add_table("staff", "staff.csv")
    assert agent.query('ok("1044")') and not agent.query("new(1044)")
    agent.add("new(S) -< ok(S).")
    for ask in (
        lambda: agent.query(("ok", 1044)),
        lambda: list(agent.answers("pay(7, A)")),
        lambda: agent.query("new(1044)"),
    ):
        with pytest.raises(delpasp.DataError, match="can never match"):
            ask()


@pytest.mark.parametrize("rule", ["ok(P) -< not ban(P).", "ok(P) -< ban(P).", "ok(P) -< true. ~ok(P) <- ban(P)."])
@pytest.mark.parametrize(("users", "banned"), [("id|007|123", "id|123"), ("id|ann", "id|Ann")])
def test_the_cases_of_decide_are_joined_with_the_policy(rule, users, banned, write):
    agent = delpasp.load("p.delp", facts=write(rule, {"u": users, "ban": banned}))
    with pytest.raises(delpasp.DataError, match="P joins"):
        agent.decide("ok(P)", cases="u(P)")


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize("banned", ["Ann", "ann "])
def test_keys_of_frames_that_differ_in_case_or_spaces(make, banned):
    facts = {"u": make({"id": ["ann", "bo"]}), "ban": make({"id": [banned]})}
    with pytest.raises(delpasp.DataError, match="differ only in case or spaces"):
        delpasp.parse("ok(P) -< u(P), not ban(P).", facts=facts)


def test_case_counts_in_frames_that_replace_columns_declared_text(write):
    write('#table u(id: text) from "u.csv". #table ban(id: text) from "b.csv". ok(P) -< u(P), not ban(P).', {})
    facts = {"u": pl.DataFrame({"id": ["aB"]}), "ban": pl.DataFrame({"id": ["Ab"]})}
    assert delpasp.load("p.delp", facts=facts).query('ok("aB")')


def test_equal_rows_in_two_files(write):
    write(SUM, {"jan": "c,k,a|a,meal,20", "feb": "c,k,a|a,taxi,1|a,meal,20"})
    with pytest.raises(delpasp.DataError, match=r"jan\.csv, row 2 and feb\.csv, row 3 are equal"):
        delpasp.load("p.delp", facts=[("cost", "jan.csv"), ("cost", "feb.csv")])


def test_a_word_may_be_awaited_among_numbers_from_python_or_in_a_column_of_text(write):
    write("ok(P) -< cap(P, none).", {"cap": "n,c|a,5"})
    for rows in ([("a", 5)], "cap.csv:n,c:text"):
        assert delpasp.load("p.delp", facts={"cap": rows}).query("ok(a)").answer == "undecided"


def test_other_programs_may_leave_conditions_unsupplied_unless_they_are_decided():
    program = delpasp.parse("u(a). ok(P) -< u(P), not ~gone(P, _).").program
    assert (list(slips(program)), len(list(slips(program, closed=True)))) == ([], 1)
    assert unsupplied(program) == {("gone", 2)}


def test_only_facts_of_short_lists_bear_on_slips():
    agent = delpasp.parse("embargo(x). cap(c, none).", facts={"cap": [("a", 5)]})
    assert bears_on_slips(agent.program, ("embargo", "x")) and not bears_on_slips(agent.program, ("cap", "c", "none"))
    agent.add("".join(f"embargo(x{n})." for n in range(300)))
    assert not bears_on_slips(agent.program, ("embargo", "x"))


def test_a_query_that_spells_a_key_in_the_other_type():
    program = delpasp.parse("ok(S) -< staff(S). big(N) -< n(N).", facts={"staff": ["007", "1044"], "n": [5]}).program
    refuse_mistyped(program, [("ok", "1044"), ("~ok", "nobody"), ("big", 9), ("big", "x"), ("other", 1)])
    for query in [("~ok", 1044), ("big", "5")]:
        with pytest.raises(delpasp.DataError, match=r"in the query .* can never match"):
            refuse_mistyped(program, [query])


def test_a_short_list_of_rows_is_checked_against_the_files(write):
    facts = write("ok(P) -< lives(P, L), not embargo(L).", {"lives": "n,land|ann,Freedonia"})
    agent = delpasp.load("p.delp", facts=facts)
    agent.add_facts("embargo", ["borduria"])
    with pytest.raises(delpasp.DataError, match="`Freedonia`"):
        agent.add_facts("embargo", ["freedonia"])
    agent.add_facts("embargo", ["Freedonia"])
    assert agent.query("ok(ann)").answer == "undecided"
