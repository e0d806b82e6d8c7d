"""Sets of small numbers, held as the bits of an int, so that one operation handles thousands of arguments.

>>> list(members(bitset([0, 2, 5]) & ~bitset([2])))
[0, 5]
>>> transposed([0b01, 0b11, 0b10], width=2) == [0b011, 0b110]
True
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence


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


def transposed(rows: Sequence[int], width: int) -> list[int]:
    """For each number below the width, the rows that hold it."""
    digits = "".join([format(row, f"0{width}b") for row in reversed(rows)])
    return [int(digits[column::width] or "0", 2) for column in reversed(range(width))]
