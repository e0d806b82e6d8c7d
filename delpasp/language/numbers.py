"""Exact numbers of any size, and their spelling.

>>> [write_number(read_number(text)) for text in ("2.0", "1.50", "2r6")]
['2', '1.5', '1r3']
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import repeat
from typing import TYPE_CHECKING

from delpasp.errors import LimitError
from delpasp.limits import MAX_TERM_SIZE, check_time

if TYPE_CHECKING:
    from decimal import Decimal
    from fractions import Fraction

_SHORT = 600  # Python refuses to convert between int and str above a setting that can be as low as 640 digits.


@cache
def _fraction() -> type[Fraction]:
    """Importing it takes milliseconds, and most programs never need it."""
    from fractions import Fraction

    return Fraction


def ratio(numerator: int | Fraction, denominator: int | Fraction) -> int | Fraction:
    """The exact quotient, which is an int whenever it is whole."""
    value = _fraction()(numerator, denominator)
    return value.numerator if value.denominator == 1 else value


def rounded(value: int | Fraction, places: int = 0) -> int | Fraction:
    """To so many decimal places, with halves going away from zero, as they do in accounts and spreadsheets."""
    scaled = shifted(-value if value < 0 else value, places)
    nearest = shifted((2 * scaled + 1) // 2, -places)
    return -nearest if value < 0 else nearest


def shifted(value: int | Fraction, places: int) -> int | Fraction:
    """The value times a power of ten."""
    if abs(places) > MAX_TERM_SIZE:
        raise LimitError(f"a number has more than {MAX_TERM_SIZE:,} digits, which is the limit")
    return ratio(value * 10 ** max(places, 0), 10 ** max(-places, 0)) if places else value


def read_number(text: str) -> int | Fraction:
    """The value of `-4`, `0.1`, `2.5E3` or `1r3`. Raises ZeroDivisionError for `1r0`."""
    if "e" in text or "E" in text:
        digits, _, exponent = text.lower().partition("e")
        return shifted(read_number(digits), _read_integer(exponent.removeprefix("+")))
    whole, mark, part = text.partition("r" if "r" in text else ".")
    if len(part) > MAX_TERM_SIZE:  # Reducing a fraction takes time quadratic in this length.
        raise LimitError(f"a number has more than {MAX_TERM_SIZE:,} digits after its `{mark}`, which is the limit")
    if mark == "r":
        return ratio(_read_integer(whole), _read_integer(part))
    part = part.rstrip("0")
    return _fraction()(_read_integer(whole + part), 10 ** len(part)) if part else _read_integer(whole or "0")


def read_numbers(texts: Sequence[str]) -> Iterable[int | Fraction]:
    """`read_number` for many decimals at once."""
    if max(map(len, texts), default=0) >= _SHORT:
        return map(read_number, texts)
    if "." not in "".join(texts):
        return map(int, texts)
    fraction, parts = _fraction(), map(str.partition, texts, repeat("."))
    return [fraction(int(whole + part), 10 ** len(part)) if part.strip("0") else int(whole) for whole, _, part in parts]


def _read_integer(text: str) -> int:
    """By halves, since Python's own conversions take quadratic time."""
    if len(text) < _SHORT:
        return int(text)
    if text[0] == "-":
        return -_read_integer(text[1:])
    check_time()
    low = len(text) // 2
    return (_read_integer(text[:-low]) * int(5**low) << low) + _read_integer(text[-low:])


def write_number(value: int | Fraction) -> str:
    if isinstance(value, int):
        return str(value) if value.bit_length() < 3 * _SHORT else format(_as_decimal(value), "f")
    places = min(value.denominator.bit_length(), MAX_TERM_SIZE)
    scale, rest = divmod(10**places, value.denominator)
    if rest:
        return f"{write_number(value.numerator)}r{write_number(value.denominator)}"
    digits = write_number(abs(value.numerator) * scale).rjust(places + 1, "0")
    return f"{'-' if value < 0 else ''}{digits[:-places]}.{digits[-places:].rstrip('0')}"


def _as_decimal(value: int) -> Decimal:
    from decimal import MAX_EMAX, MAX_PREC, Context, Decimal

    if value.bit_length() < 30 * _SHORT:
        return Decimal(value)
    exact, low = Context(MAX_PREC, Emax=MAX_EMAX), value.bit_length() // 2
    return exact.fma(_as_decimal(value >> low), exact.power(2, low), _as_decimal(value & ((1 << low) - 1)))
