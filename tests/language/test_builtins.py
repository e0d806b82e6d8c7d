"""The values of operations and aggregates, and which values have an order."""

from datetime import date, timedelta
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from delpasp.language import dates
from delpasp.language.aggregates import total
from delpasp.language.builtins import Undefined, check_order, evaluate, holds
from delpasp.language.operators import FUNCTIONS, uncomputed_calls
from delpasp.language.parser import parse_clause

VALUES = {
    "abs(-2.5)": Fraction(5, 2),
    "min(3, 1, 2) + max(1, 2)": 3,
    "max(2024-06-30, 2024-06-30T08:00)": "2024-06-30T08:00",
    "round(2.5) + round(-0.5)": 2,
    "round(2.345, 2)": Fraction(47, 20),
    "round(1250, -2)": 1300,
    "floor(-2.5)": -3,
    "ceiling(2.1)": 3,
    "2024-03-05 - 2024-02-20": 14,
    "2024-06-30T12:00 - 2024-06-30": Fraction(1, 2),
    "2024-12-31 + 1": "2025-01-01",
    "2024-06-30 - 0.25": "2024-06-29T18:00",
    "add_months(2024-01-31, 1)": "2024-02-29",
    "add_months(2024-01-31T08:00, -2)": "2023-11-30T08:00",
    "years_between(2006-06-30, 2024-06-30)": 18,
    "years_between(2006-07-01, 2024-06-30)": 17,
    "years_between(2004-02-29, 2023-02-28)": 18,
    "years_between(2024-06-30, 2006-07-01)": -17,
    "hours_between(2024-06-30T23:00, 2024-07-01T02:30)": Fraction(7, 2),
    "hours_between(9:00, 17:00)": 8,
    "year(2024-06-30) + month(2024-06-30) + day(2024-06-30T10:00)": 2060,
    "weekday(2024-06-30)": 7,
    "date_of(2024-06-30T10:00)": "2024-06-30",
    "time_of(2024-06-30T10:00:05)": "10:00:05",
    "time_of(2024-06-30)": "00:00",
}


def value_of(text):
    return evaluate(parse_clause(f"p <- X is {text}").body[0][2])


@pytest.mark.parametrize("text", VALUES)
def test_the_value_of_an_expression(text):
    assert repr(value_of(text)) == repr(VALUES[text])


def test_every_function_is_tried_above():
    assert [name for name in FUNCTIONS if not any(f"{name}(" in text for text in VALUES)] == []


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("2024-06-30 + 2024-06-30", "does not take a date and a date"),
        ("9:30 + 1", "does not take a time and a number"),
        ("min(1, 2024-06-30)", "does not take a number and a date"),
        ("add_months(2024-06-30, 0.5)", "whole number"),
        ("2024-06-30 + 9000000", "outside the years"),
        ("add_months(2024-06-30, 100000)", "outside the years"),
        ("1 mod 0", "divides by zero"),
        ("sqrt(4)", "the functions are abs, min"),
        ('"$9,000" + 1', "looks like an amount"),
    ],
)
def test_an_expression_with_no_value(text, reason):
    with pytest.raises(Undefined, match=reason):
        value_of(text)


@given(st.dates(date(1000, 1, 1), date(9000, 1, 1)), st.integers(-100_000, 100_000))
def test_days_are_counted_as_python_counts_them(day, days):
    later = (day + timedelta(days)).isoformat()
    assert evaluate(("+", day.isoformat(), days)) == later
    assert evaluate(("-", later, day.isoformat())) == days


@given(st.lists(st.datetimes(), min_size=2, max_size=2) | st.lists(st.times(), min_size=2, max_size=2))
def test_the_order_of_moments_is_their_order_in_time(pair):
    assert holds(("<", *map(dates.write, pair))) == (pair[0] < pair[1])


@pytest.mark.parametrize(
    "pair",
    [
        ("31/12/2023", "2024-06-30"),
        ("31.12.23", "01.01.24"),
        ("12/2023", "01/2024"),
        ("Dec 31, 2023", "Jan 1, 2024"),
        ("Mon, 31 Dec 2023", "Fri, 1 Jan 2024"),
        ("5pm", "11pm"),
        ("9:30 PM", "10:00"),
        ("unknown", "2024-06-30"),
        ("09:30", "2024-06-30"),
        (2020, "2024-06-30"),
        ("$9,000.00", "$10,000.00"),
        ("9%", "12%"),
        ("9", "10"),
        ("9 kg", "10 kg"),
    ],
)
def test_text_whose_order_would_mislead_is_refused(pair):
    for left, right in (pair, pair[::-1]):
        with pytest.raises(Undefined, match="no order"):
            check_order(left, right)


@pytest.mark.parametrize(
    "pair", [("april", "may"), ("01234", "12345"), ("2024-06", "2024-06-30"), ("1.2.3", "1.2.4"), ("10a", "9a")]
)
def test_other_text_is_in_the_order_of_its_characters(pair):
    assert holds(("<", *pair)) and not holds((">=", *pair))


def test_totals_are_exact_and_refuse_text():
    assert repr(total("#sum", {(Fraction(1, 10), row) for row in range(10)})) == "1"
    assert total("#max", {("2024-06-30",), ("2023-12-31",)}) == "2024-06-30"
    for name, values in (("#sum", [1, "a"]), ("#sum", ["2024-06-30"]), ("#min", [1, "a"]), ("#max", ["9", "10"])):
        with pytest.raises(Undefined):
            total(name, set(zip(values)))


def test_a_call_in_an_equation_is_noticed():
    rule = parse_clause("p <- P = min(A, 600), month(D) \\= M, T = f(A), U = max(1, 2), V is abs(A)")
    assert [len(uncomputed_calls(condition)) for condition in rule.body] == [1, 1, 0, 0, 0]
