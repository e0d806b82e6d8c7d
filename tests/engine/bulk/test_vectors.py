from decimal import Decimal
from fractions import Fraction
from unittest.mock import patch

import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from delpasp.engine.bulk.codes import Codes
from delpasp.engine.bulk.vectors import Groups, RowNumbering
from delpasp.language.terms import order
from delpasp.tables.series import SeriesColumn

ROWS = st.lists(st.tuples(st.sampled_from([0, 1, 2, 64, 128, 2**61, -64]), st.integers(0, 3)), max_size=30)
TERMS = st.sampled_from([0, -1, 2**60, 2**61, 10**30, Fraction(1, 3), Fraction(5, 2), "1", "é", "a\0", ("f", 1), None])


def columns(rows):
    return list(np.array(rows, np.int64).reshape(-1, 2).T)


@given(st.lists(ROWS, max_size=4), ROWS)
def test_a_numbering_is_a_dictionary(batches, sought):
    numbering, expected = RowNumbering(2), {}
    for rows in batches:
        assert numbering.add(columns(rows)).tolist() == [expected.setdefault(row, len(expected)) for row in rows]
    assert numbering.find(columns(sought)).tolist() == [expected.get(row, -1) for row in sought]


@given(st.lists(st.integers(0, 4)), st.lists(st.integers(-1, 4)), st.integers(1, 5))
def test_pairs_in_parts(owners, asked, most):
    parts = Groups(np.array(owners, np.int64), 5).pairs(np.array(asked, np.int64), most)
    found = [pair for left, right in parts for pair in zip(left.tolist(), right.tolist(), strict=True)]
    assert found == [(n, m) for n, one in enumerate(asked) for m, other in enumerate(owners) if one == other]


@given(st.lists(TERMS, min_size=1), st.lists(TERMS))
def test_codes_are_equal_when_terms_are(first, second):
    codes, terms = Codes(), first + second
    coded = np.concatenate([codes.of_terms(first), codes.of_terms(second)])
    assert codes.terms(coded) == terms
    assert len(set(coded.tolist())) == len(set(terms))
    in_order = [terms[position] for position in codes.in_order([coded])]
    assert in_order == sorted(terms, key=lambda term: () if term is None else order(term))


def test_a_number_has_one_code_in_any_column():
    codes = Codes()
    column = SeriesColumn("", pl.Series([Decimal("2.50"), None, Decimal("3.00")]))
    assert codes.of_column(column).tolist() == codes.of_terms([Fraction(5, 2), None, 3]).tolist()


def test_texts_with_one_hash_are_never_taken_for_each_other():
    with patch.object(pl.Series, "hash", lambda texts: texts.str.len_bytes().cast(pl.UInt64)):
        codes = Codes()
        coded = codes.of_terms(["ab", "c", "cd", "ab"])
        assert codes.terms(coded) == ["ab", "c", "cd", "ab"]
        assert codes.of_term("cd") == coded[2]
