"""`delpasp check`, and the warnings behind it."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import delpasp
from delpasp.checks.warnings import warnings
from delpasp.cli import delpasp as command

WARNED = [
    ("p(X) -< q(X, ^Y).", "Y is used only once"),
    ("D(S) -< C(^C, S).", "C is used only once"),
    ("p(^X) -< true.", "X is used only once"),
    ("p(X) -< q(X). ^r(X).", "put a comma for that dot"),
    ("p(a). ^p(a, b).", "p has 2 arguments here, but 1 at <text>:1:1"),
    ("q -< p(a). ^~p.", "p has 0 arguments here, but 1"),
    ("^a <- b, ~b.", "needs both b and ~b"),
    ("^a(X) -< b(X), not b(Y), X = Y.", "and also assumes"),
    ("^a -< not a.", "concludes a and also assumes"),
    ("^a -< a, b.", "its own conclusion"),
    ("^a -< ~a.", "the opposite of its conclusion"),
    ("^a -< 2 < 1.", "`2 < 1` is false"),
    ("^a -< X = 1, X > 1.", "`X > 1` is false"),
    ("^a -< b < 1.", "have no order"),
    ("^a -< n(X), X \\= X.", "is false"),
    ("^a -< n(X), X = f(X).", "cannot be made equal"),
    ("^a -< n(X), X >= 3, 3 > X.", "exclude each other"),
    ("^reach(X, Z) -< reach(X, Y), link(Y, Z).", "add a fact or a base case"),
    ("r: a -< b. s: c -< b. ^r > s. use_criterion(more_specific).", "priorities are unused"),
    ("r: a -< b. s: ~a <- c. ^r > s.", "`s` is a strict rule"),
    ("a -< b. c <- b. ^has_priority((a -< b), (c <- b)).", "is a strict rule"),
    ("a -< b. c -< b, d. ^has_priority((a -< b), (c -< b)).", "no rule matches `c -< b`"),
    ("a -< b. ^#private secrte.", "hides nothing; check its spelling"),
    ('p. #agreed p by "central library". ^#trust "central libary" > "blog".', 'no #trust names "central library"'),
    ("p(a). ^#keep p.", "write p/1"),
    ("p(a). ^#keep p/2.", "write p/1"),
    ("ok(P) -< e(P), not ban(^Pe).", "Pe is used only once"),
    ("^a(C) -< c(C), T = #sum{A : cost(C, _, A)}, T > 1.", "adds equal amounts only once"),
    ("p(a). ^a -< N = #count{X : p(X, _)}, N > 1.", "p has 2 arguments here"),
    ("^ok(X) -< g(X), not owes(X, Y), Y \\= bar.", "there is some Y"),
    ("^pay(P) -< owed(A), P = min(A, 600).", "`Value is min(A, 600)`"),
    ("^a -< n(D), D > 2024-06-30, D =< 2024-01-01.", "exclude each other"),
    ("^a -< 3 in [1, 2].", "is false"),
    ("p(a). ^#private p(b).", "hides nothing"),
    ("p(a). ^#private ~p(a).", "hides nothing"),
    ("p(a, b). ^#keep p(X, X).", "keeps nothing"),
    ("a -< p(b). ^#keep p/1.", "only at the heads"),
]
QUIET = [
    "cap(min(1, 2)). a -< cap(C), C = min(_, _).",
    "ok(X) -< g(X), Y in [bar, spa], not owes(X, Y).",
    "e(a). ban(a, x). ok(P) -< e(P), not ban(P, _).",
    "a(C) -< c(C), T = #sum{A, E : cost(C, E, A)}, N = #count{E : cost(C, E, _)}, T > N.",
    "#input reach/2. #input link/2. #private link/2. reach(X, Z) -< reach(X, Y), link(Y, Z).",
    "p(X) -< q(X, _), r(X, _Unused).",
    "a -< never_given, not other.",
    "hurt. flies -< not hurt.",
    "a -< n(X), X >= 3, X =< 3.",
    "a -< n(X), X > 1, X > 2, X < 5.",
    "~a <- a.",
    "reach(X, Z) -< reach(X, Y), link(Y, Z). reach(X, Y) -< link(X, Y).",
    "a. a -< b. b -< a.",
    "a(X) -< b(X), c(X). ~a(b) -< e. has_priority((a(Y) -< c(Y), b(Y)), (~a(b) -< e)).",
    'p. #agreed p by "bank one". #trust "bank one" > "bank ones". #trust "bank ones" > "blog".',
    "r: a -< b. #private r. #keep r. #keep a. #private b.",
    "p(a). p(b). ~q(c). #keep p(b). #keep p(X). #keep q/1. #private ~q(c).",
    "p(X) -< not q(X). #private q(a). #private q/1. #keep p(a).",
]


@pytest.mark.parametrize(("marked", "message"), WARNED)
def test_a_slip_is_warned_of_once(marked, message):
    [notice] = warnings(delpasp.parse(marked.replace("^", "")).program)
    assert message in notice.message
    assert notice.place.column == marked.index("^") + 1


@pytest.mark.parametrize("text", QUIET)
def test_what_is_usual_gets_no_warning(text):
    assert warnings(delpasp.parse(text).program) == []


@pytest.fixture
def check(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def check(*arguments, **files):
        for name, text in files.items():
            path = Path(name.replace("__", "/").replace("_", "."))
            path.parent.mkdir(exist_ok=True)
            path.write_text(text)
        result = CliRunner().invoke(command, ["check", *arguments], catch_exceptions=False)
        return result.exit_code, result.stdout.splitlines()

    return check


def test_a_clean_program(check):
    assert check("example:birds") == (0, ["0 errors and 0 warnings in 1 program"])


def test_warnings_leave_the_status_at_zero(check):
    status, (warning, summary) = check("a.delp", a_delp="p(X) -< q(X, Y).")
    assert (status, summary) == (0, "0 errors and 1 warning in 1 program")
    assert warning.startswith("a.delp:1:14: warning: the variable Y")


def test_an_error_shows_its_line(check):
    assert check("a.delp", a_delp="a.\nb -< a\n") == (
        1,
        [
            "a.delp:2:7: error: a dot is missing here; end every statement with one",
            "  b -< a",
            "        ^",
            "1 error and 0 warnings in 1 program",
        ],
    )


def findings(lines):
    return [(one["file"], one["line"], one["severity"]) for one in map(json.loads, lines)]


def test_every_kind_of_error_comes_in_one_run_and_in_order(check):
    lines = ["a -< b", "p. ~p.", "q. ~q.", "r: c -< d. r > r.", "e(X) -< f.", "g :- h.", "r > nobody."]
    status, found = check("a.delp", "--json", "--criterion", "priority", a_delp="\n".join(lines))
    assert status == 1
    assert findings(found) == [("a.delp", n, "warning" if n == 5 else "error") for n in range(1, 8)]


def test_a_broken_rule_is_not_reported_as_missing(check):
    status, found = check("a.delp", "--json", a_delp="r: a -< b; c.\n#private r.")
    assert (status, findings(found)) == (1, [("a.delp", 1, "error")])


def test_folders_and_missing_files(check):
    Path("empty").mkdir()
    status, found = check("gone", "d", "empty", "--json", d__b_delp="a", d__a_delp="p(X).", d__notes_txt="?")
    expected = [("gone", None, "error"), ("d/a.delp", 1, "warning"), ("d/b.delp", 1, "error"), ("empty", None, "error")]
    assert (status, findings(found)) == (1, expected)


def test_tables_count_as_part_of_the_program(check):
    files = {"a_delp": "~p(a). q -< p(a, b). #keep t/1.", "t_csv": "x,y\na,b\n,c\n", "h_csv": "x\n"}
    status, found = check("a.delp", "--json", "--facts", "p=t.csv:x", "--facts", "t=h.csv", **files)
    assert status == 1
    assert findings(found) == [
        ("a.delp", 1, "error"),
        ("a.delp", 1, "warning"),
        ("t.csv", 2, "error"),
        ("t.csv", 3, "warning"),
    ]


def test_a_bad_table_does_not_hide_the_program_s_errors(check):
    status, found = check("a.delp", "--json", "--facts", "p=t.csv", a_delp="a", t_csv="x,y\na\n")
    assert (status, findings(found)) == (1, [("a.delp", 1, "error"), ("t.csv", 2, "error")])


def test_the_criterion_decides_whether_priorities_are_used(check):
    text = "r: a -< b. s: c -< b. r > s."
    assert "priorities are unused" in check("a.delp", "--criterion", "specificity", a_delp=text)[1][0]


def test_the_time_limit(check):
    assert check("example:birds", "--timeout", "1e-9") == (3, [])


def test_secret_predicates_are_noted_with_their_cause(check):
    text = "~hire(X) -< ill(X). hire(X) -< apt(X). #private ill/1."
    status, (*notes, summary) = check("a.delp", a_delp=text)
    assert (status, summary) == (0, "0 errors and 0 warnings in 1 program")
    assert any(note.startswith("a.delp: secret: hire/1") and "ill/1" in note for note in notes)
    assert not any("apt" in note for note in notes)
    assert {severity for _, _, severity in findings(check("a.delp", "--json")[1])} == {"note"}


def test_an_included_file_is_reported_once_for_a_folder(check):
    status, found = check("d", "--json", d__a_delp='#include "b.delp".', d__b_delp="p(X) -< q(X, Y).")
    assert (status, findings(found)) == (0, [("d/b.delp", 1, "warning")])
