"""Numbers as exports spell them, brought to the form `-1234.5`.

A column has one decimal mark, and any cell may show which. Here the second shows that the first is over a thousand:

>>> cells = pl.Series(["1.200", "3,5", "(4)"])
>>> marks(cells), decimals(cells, ",").to_list()
(',', ['1200', '3.5', '-4'])
"""

from __future__ import annotations

from decimal import Decimal

import polars as pl

from delpasp.language.constants import CURRENCY
from delpasp.tables.series import CellError, all_fit, each, fits, only

PLAIN = r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?"
_SPACES = " '’\xa0\u202f"
_UNIT = f"{CURRENCY}|%"
TYPES = {".": "number", ",": 'number(",")'}


def _pattern(mark: str) -> str:
    """`007` is a code, `12E3` may be one, and `+4930123456` is a telephone number, so none of those match."""
    thousands = "," if mark == "." else "."
    groups = rf"[1-9][0-9]{{0,2}}(?:[{thousands}{_SPACES}][0-9]{{3}})+|[1-9][0-9]?(?:,[0-9]{{2}})+,[0-9]{{3}}"
    part = f"[{mark}][0-9]+"
    size = f"(?:0|[1-9][0-9]*|{groups if mark == '.' else groups.partition('|')[0]})(?:{part})?|{part}"
    power = f"[0-9]+(?:{part}[eE][-+]?|[eE][-+])[0-9]{{1,3}}"
    return rf"[-−]?(?:{size}|{power})|\+(?:[0-9]{{1,6}}(?:{part})?|{power})|\((?:{size})\)|(?:{size})-"


def narrowed(texts: pl.Series) -> pl.Series:
    """With ordinary digits for the wide ones that Chinese and Japanese keyboards type."""
    if not texts.str.contains("[０-９]").any():
        return texts
    return texts.str.replace_many(list("０１２３４５６７８９．，－"), list("0123456789.,-"))


def marks(texts: pl.Series) -> str:
    """The decimal marks with which every cell is a number: none, one or both."""
    return "".join(mark for mark in ".," if all_fit(texts, _pattern(mark)))


def decimals(texts: pl.Series, mark: str) -> pl.Series:
    """Cells that are numbers with this mark, in the plain form."""
    if mark == "." and all_fit(texts, PLAIN):
        return texts
    texts = texts.str.replace_all(f"[{',' if mark == '.' else '.'}{_SPACES}]", "").str.replace(",", ".", literal=True)
    odd = only(texts, ~fits(texts, PLAIN))
    return each(odd, _decimal).fill_null(texts)


def _decimal(text: str) -> str:
    sign = "-" if text[0] in "-−(" or text[-1] == "-" else ""
    return sign + format(Decimal(text.strip("-−+()")), "f")


def declared_decimals(texts: pl.Series, mark: str) -> pl.Series:
    """The same for a column that is said to hold numbers, which may have leading zeros and one unit. 12% is 0.12."""
    if mark == "." and all_fit(texts, PLAIN):
        return texts
    units = texts.str.extract(f"({_UNIT})")
    bare = texts.str.replace(rf"\s*(?:{_UNIT})\s*", "").str.replace(r"\A\+", "").str.replace(r"\A(-?)0+([0-9])", "$1$2")
    if not (is_number := fits(bare, _pattern(mark))).all():
        other = "," if mark == "." else "."
        raise CellError(~is_number, "is not a number", *[TYPES[other]] * all_fit(bare, _pattern(other)))
    plain, unit = decimals(bare, mark), units.drop_nulls().first()
    if unit == "%":  # Beside 12%, a bare 15 may be either 15% or 1500%.
        units = units.fill_null(only(pl.repeat("", len(units), eager=True), plain.str.contains("[1-9]")))
    if unit and (units != unit).any():
        raise CellError(units != unit, f"is not in the same unit as the cells with {unit!s}")
    return each(plain, lambda text: format(Decimal(f"{text}e-2"), "f")) if unit == "%" else plain
