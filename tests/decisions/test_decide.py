import pickle
from decimal import Decimal
from unittest.mock import patch

import pytest

import delpasp
from delpasp.decisions import Decisions, decide, diff
from delpasp.engine.bulk.kinds import CaseSorter
from delpasp.engine.bulk.unsupported import Unsupported
from delpasp.queries import as_literal

CARE = """usual: give(P) -< first_line(P).
allergy: ~give(P) -< first_line(P), allergic(P).
lab: give(P) -< sensitive(P).
stop: ~give(P) -< frail(P).
patient(ed). patient(ann). patient(bo). patient(cy). patient(di). patient(ann).
first_line(ann). first_line(bo). first_line(cy). first_line(di).
allergic(bo). allergic(cy). sensitive(cy). frail(di).
"""
FEES = """std: fee(B, F) -< bill(B, A), F is 6 / A.
cap: ~fee(B, F) -< bill(B, A), F is 6 / A, F > 5.
low: fee(B, 0.5) -< bill(B, 1).
case(z). case(a). case(n). case(e). bill(z, 4). bill(a, 1). bill(e, 0). bill(other, 1)."""


@pytest.fixture(params=["columns", "one at a time"])
def _either_path(request):
    with patch.object(CaseSorter, "__init__", CaseSorter.__init__ if request.param == "columns" else _unsupported):
        yield


def _unsupported(*_):
    raise Unsupported


pytestmark = pytest.mark.usefixtures("_either_path")


def test_a_row_for_each_case_in_the_order_of_the_data():
    table = delpasp.parse(CARE).decide("give(P)", cases="patient(P)")
    assert table.columns == ["P", "answer", "reason"]
    assert list(table) == [
        ("ed", "undecided", "no rule applies"),
        ("ann", "yes", "usual, by default"),
        ("bo", "no", "allergy"),
        ("cy", "yes", "usual, as lab ties with allergy"),
        ("di", "undecided", "stop ties with usual"),
    ]


def test_the_summary_starts_with_the_ties():
    summary = delpasp.parse(CARE).decide("give(P)", cases="patient(P)").summary
    assert summary.counts == {"undecided": 2, "yes": 2, "no": 1}
    assert summary.splitlines()[:10] == [
        "5 cases: 2 undecided, 2 yes, 1 no",
        "",
        "Left undecided by a tie:",
        "  1  undecided: stop ties with usual  (such as give(di))",
        "     to settle it, add `usual > stop.` or `stop > usual.`",
        "",
        "Decided only because a tie blocks an exception:",
        "  1  yes: usual, as lab ties with allergy  (such as give(cy))",
        "     if the exception should hold, add `allergy > lab.`; if not, `lab > allergy.`",
        "",
    ]
    assert pickle.loads(pickle.dumps(summary)).groups == summary.groups


def test_following_the_advice_settles_the_ties():
    table = delpasp.parse(CARE + "stop > usual. allergy > lab.").decide("give(P)", cases="patient(P)")
    assert [row[1] for row in table] == ["undecided", "yes", "no", "no", "no"]
    assert not any(group.advice for group in table.summary.groups)


def test_without_cases_the_rows_are_those_that_query_lists():
    agent = delpasp.parse(CARE + "first_line(7). first_line(f(x)). give(gus).")
    rows = list(agent.decide("~give(P)"))
    assert [f"~give({row[0]}): {row[1].upper()}" for row in rows] == list(map(repr, agent.answers("~give(P)")))
    assert ("gus", "no", "a fact") in rows


def test_cases_that_are_derived_must_be_warranted():
    assert [row[0] for row in delpasp.parse(CARE).decide("allergic(P)", cases="give(P)")] == ["ann", "cy"]


def test_a_row_for_each_value_and_an_error_for_the_case_that_fails():
    *rows, failure = delpasp.parse(FEES).decide("fee(B, F)", cases="case(B)")
    assert rows == [
        ("z", Decimal("1.5"), "yes", "std"),
        ("a", Decimal("0.5"), "yes", "low"),
        ("a", 6, "no", "cap, by overriding std"),
        ("n", None, "undecided", "no rule applies"),
    ]
    assert failure[:3] == ("e", None, "error")
    assert "6 / 0 divides by zero" in failure[3]


def test_a_limit_is_for_one_case():
    text = (
        "up(X, 0) <- big(X). up(X, M) <- up(X, N), M is N + 1. ok(X) -< n(X), not up(X, -1). n(1). n(2). n(3). big(2)."
    )
    with patch("delpasp.engine.bulk.database._MOST_ROUNDS", 20):
        table = delpasp.parse(text).decide("ok(X)", cases="n(X)", timeout=1)
    assert [row[1] for row in table] == ["yes", "error", "yes"]
    assert [group.failure for group in table.summary.groups] == [None, delpasp.LimitError]


@pytest.mark.parametrize(
    ("text", "literal", "cases", "message"),
    [
        (CARE, "giv(P)", "patient(P)", "no giv/1; did you mean give/1"),
        (CARE, "give(P)", "frail(P, _)", "no frail/2; did you mean frail/1"),
        (CARE, "give(P)", "patient(X)", "share no variable"),
        (CARE + "give(P) -< patient(P), not baned(P).", "give(P)", None, "nothing supplies baned/1"),
        (CARE + "give(P) -< ward(P, _).", "give(P)", "ward(P, north)", "North"),
    ],
)
def test_slips_are_refused(text, literal, cases, message):
    agent = delpasp.parse(text, facts={"ward": [("ann", "North")]})
    with pytest.raises(delpasp.ProgramError, match=message):
        agent.decide(literal, cases=cases)


def test_a_diff_has_the_cases_of_both_whose_answers_differ():
    old, new = delpasp.parse(CARE), delpasp.parse(CARE + "allergy > lab. patient(flo). sensitive(flo).")
    table = old.diff(new, "give(P)", cases="patient(P)")
    assert table.columns == ["P", "before", "after", "reason"]
    assert [row[:3] for row in table] == [("cy", "yes", "no"), ("flo", "undecided", "yes")]
    assert table.summary.startswith("2 of 6 cases differ: 1 yes -> no, 1 undecided -> yes")


def test_a_diff_of_values_and_errors():
    old, new = delpasp.parse(FEES), delpasp.parse(FEES.replace("0.5", "0.75"))
    assert [row[:4] for row in old.diff(new, "fee(B, F)", cases="case(B)")] == [
        ("a", Decimal("0.5"), "yes", "undecided"),
        ("a", Decimal("0.75"), "undecided", "yes"),
        ("e", None, "error", "error"),
    ]


@pytest.mark.parametrize("cases", ["case(B)", None])
def test_shares_join_to_the_whole(cases):
    old, new = delpasp.parse(FEES).program, delpasp.parse(FEES.replace("0.5", "0.75")).program
    about = as_literal("fee(B, F)"), cases and as_literal(cases)
    for run in (
        lambda **one: decide(old, None, *about, **one),
        lambda **one: diff((old, None), (new, None), *about, **one),
    ):
        joined = Decisions.joined([pickle.loads(pickle.dumps(run(share=(n, 5)))) for n in range(5)])
        assert (list(joined), joined.summary) == (list(run()), run().summary)


def test_progress_counts_every_case_once():
    reports = []
    about = as_literal("give(P)"), as_literal("patient(P)")
    decide(delpasp.parse(CARE).program, None, *about, progress=lambda *report: reports.append(report))
    assert reports == sorted(reports)
    assert reports[-1] == (5, 5)
