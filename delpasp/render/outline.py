"""A tree as indented text."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from delpasp.render.cards import Card

Paint = Callable[[str], str]
"""Gives a mark or an answer its colour."""

PLAIN_BRANCHES = str.maketrans("├└│─", "|`|-")
"""For output that cannot carry the characters of the branches."""

_LEVELS = 16
"""Below so many levels a branch starts again at the margin."""


def outline(cards: Sequence[Card], paint: Paint = str) -> Iterator[str]:
    children: list[list[int]] = [[] for _ in cards]
    for position, card in enumerate(cards):
        if card.parent is not None:
            children[card.parent].append(position)
    tops = [0]
    for part, top in enumerate(tops):
        if part:
            yield from ("", f"Part {part + 1}, from level {cards[top].depth:,}:")
        pending = [(top, "", "")]
        while pending:
            position, branch, margin = pending.pop()
            line = branch + _row(cards[position], paint)
            if children[position] and cards[position].depth - cards[top].depth == _LEVELS:
                tops.append(position)
                yield f"{line}  continued in part {len(tops)}"
                continue
            yield line
            for later, child in enumerate(reversed(children[position])):
                pending.append((child, margin + ("├─ " if later else "└─ "), margin + ("│  " if later else "   ")))


def _row(card: Card, paint: Paint) -> str:
    if card.argument is None:
        return f"... {card.caption}"
    row = f"[{paint(card.mark) if card.mark else 'x'}] {card.name} {card.claim}"
    row = f"{row}  ({card.caption})" if card.caption else row
    return f"{row}  <== {card.badge}" if card.badge else row
