"""Text in a box of a fixed-width font.

>>> fitted("owns(alice, a_very_long_company_name)", 16, 2)
['owns(alice,', 'a_very_long_com…']
"""

from __future__ import annotations

from unicodedata import east_asian_width

_BREAKS = ((" -< ", 0), ("), ", 2), (" ", 0), ("(", 1), ("_", 1))
"""Where a line may end, from best to worst, and how much of each mark stays on it."""


def cells(text: str) -> int:
    """How many columns the text may take. Chinese characters and emoji take two."""
    return len(text) if text.isascii() else sum(2 if east_asian_width(c) in "WF" else 1 for c in text)


def fitted(text: str, width: int, most: int) -> list[str]:
    """At most so many lines, broken between literals or words where it can be. An ellipsis ends what does not fit."""
    lines: list[str] = []
    while text:
        end = min(len(text), width)
        while cells(text[:end]) > width:
            end -= 1
        if end < len(text):
            if len(lines) == most - 1:
                return [*lines, text[: end - 1] + "…"]
            breaks = (text.rfind(mark, 0, end + len(mark) - kept) + kept for mark, kept in _BREAKS)
            end = next((at for at in breaks if at > max(2, end // 3)), end)
        lines.append(text[:end].rstrip(" "))
        text = text[end:].removeprefix(" ")
    return lines
