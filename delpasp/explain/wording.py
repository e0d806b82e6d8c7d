"""Counts and lists in English.

>>> counted(1200, "rule"), listed("abc"), listed("abcdef", most=3)
('1,200 rules', 'a, b and c', 'a, b, c and 3 more')
"""

from __future__ import annotations

from collections.abc import Iterable


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(items: Iterable[object], most: int = 6, joint: str = "and") -> str:
    every = list(items)
    words = [*map(str, every[:most]), *([f"{len(every) - most:,} more"] if len(every) > most else [])]
    return f"{', '.join(words[:-1])} {joint} {words[-1]}" if len(words) > 1 else "".join(words)


def capitalised(sentence: str) -> str:
    return sentence[:1].upper() + sentence[1:]
