"""Sets of small numbers, held as the bits of an int, so that one operation handles thousands of arguments.

>>> list(members(bitset([0, 2, 5]) & ~bitset([2])))
[0, 5]
>>> transposed([0b01, 0b11, 0b10], width=2) == [0b011, 0b110]
True
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from typing import TypeVar

from delpasp.limits import check_time

T = TypeVar("T")


def bitset(numbers: Iterable[int]) -> int:
    bits = 0
    for number in numbers:
        bits |= 1 << number
    return bits


def members(bits: int) -> Iterator[int]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


def chosen(items: Iterable[T], bits: int) -> Iterator[T]:
    """The items whose places are in the set. For a set with many members this is much quicker than `members`."""
    return compress(items, format(bits, "b")[::-1].encode().replace(b"0", b"\0"))


def index(sets: Iterable[Iterable[T]]) -> dict[T, int]:
    """For each member of some sets, the numbers of the sets that hold it."""
    holders: dict[T, int] = {}
    for number, keys in enumerate(sets):
        check_time()
        for key in keys:
            holders[key] = holders.get(key, 0) | 1 << number
    return holders


def transposed(rows: Sequence[int], width: int) -> list[int]:
    """For each number below the width, the rows that hold it."""
    digits = "".join([format(row, f"0{width}b") for row in reversed(rows)])
    return [int(digits[column::width] or "0", 2) for column in reversed(range(width))]
