"""Exact numbers of any size, and their spelling.

>>> [write_number(read_number(text)) for text in ("2.0", "1.50", "2r6")]
['2', '1.5', '1r3']
"""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fractions import Fraction

_SHORT = 600  # Python refuses to convert between int and str above a setting that can be as low as 640 digits.


def ratio(numerator: int | Fraction, denominator: int | Fraction) -> int | Fraction:
    """The exact quotient, which is an int whenever it is whole."""
    from fractions import Fraction

    value = Fraction(numerator, denominator)
    return value.numerator if value.denominator == 1 else value


def read_number(text: str) -> int | Fraction:
    """The value of `-4`, `0.1` or `1r3`. Raises ZeroDivisionError for `1r0`."""
    if "r" in text:
        return ratio(*map(read_number, text.split("r")))
    if "." in text:
        return ratio(read_number(text.replace(".", "")), 10 ** len(text.partition(".")[2]))
    if len(text) < _SHORT:
        return int(text)
    from decimal import Decimal

    return int(Decimal(text))


def write_number(value: int | Fraction) -> str:
    if isinstance(value, int):
        if value.bit_length() < 3 * _SHORT:
            return str(value)
        from decimal import Decimal

        return format(Decimal(value), "f")
    places = value.denominator.bit_length()
    scaled, rest = divmod(abs(value.numerator) * 10**places, value.denominator)
    if rest:
        return f"{write_number(value.numerator)}r{write_number(value.denominator)}"
    digits = write_number(scaled).rjust(places + 1, "0")
    return f"{'-' if value < 0 else ''}{digits[:-places]}.{digits[-places:].rstrip('0')}"
