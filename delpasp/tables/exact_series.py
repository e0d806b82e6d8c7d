"""Values as a series of Polars, where it can hold them exactly."""

from __future__ import annotations

from collections.abc import Sequence

import polars as pl

from delpasp.language.numbers import write_number
from delpasp.language.terms import Term

_DIGITS = 38
"""The most that a Decimal of Polars holds."""


def series_of(terms: Sequence[Term], kind: str) -> pl.Series | None:
    """Python terms of one type in Polars, if it can hold them exactly."""
    try:
        if kind == "number" and any(type(term) is not int for term in terms if term is not None):
            return exact_numbers(
                pl.Series([None if term is None else write_number(term) for term in terms], dtype=pl.String)
            )
        return None if kind == "mixed" else pl.Series(terms, dtype=pl.Int64 if kind == "number" else pl.String)
    except (TypeError, ValueError, OverflowError):
        return None


def exact_numbers(decimals: pl.Series) -> pl.Series | None:
    if (wholes := decimals.cast(pl.Int64, strict=False)).null_count() == decimals.null_count():
        return wholes
    length = decimals.str.len_bytes().cast(pl.Int64)
    point = decimals.str.find(".", literal=True).cast(pl.Int64).fill_null(length)
    scale = max(0, (length - point - 1).sort(descending=True, nulls_last=True)[0])
    if scale > _DIGITS:
        return None
    exact = decimals.cast(pl.Decimal(_DIGITS, scale), strict=False)
    return exact if exact.null_count() == decimals.null_count() else None
