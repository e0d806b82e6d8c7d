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


def parts(cards: Sequence[Card]) -> Iterator[list[tuple[int, int | None]]]:
    """The positions of the cards of each part, depth first, each with the number of the part that continues it."""
    children: list[list[int]] = [[] for _ in cards]
    for position, card in enumerate(cards):
        if card.parent is not None:
            children[card.parent].append(position)
    tops = [0]
    for top in tops:
        part: list[tuple[int, int | None]] = []
        pending = [top]
        while pending:
            position = pending.pop()
            if children[position] and cards[position].depth - cards[top].depth == _LEVELS:
                tops.append(position)
                part.append((position, len(tops)))
            else:
                part.append((position, None))
                pending += reversed(children[position])
        yield part


def outline(cards: Sequence[Card], paint: Paint = str) -> Iterator[str]:
    last_child = {card.parent: position for position, card in enumerate(cards)}
    for number, part in enumerate(parts(cards), 1):
        top = part[0][0]
        if top:
            yield from ("", f"Part {number}, from level {cards[top].depth:,}:")
        margins = {top: ""}
        for position, later in part:
            card, branch = cards[position], ""
            if card.parent is not None and position != top:
                is_last = last_child[card.parent] == position
                branch = margins[card.parent] + ("└─ " if is_last else "├─ ")
                margins[position] = margins[card.parent] + ("   " if is_last else "│  ")
            yield branch + _row(card, paint) + (f"  continued in part {later}" if later else "")


def _row(card: Card, paint: Paint) -> str:
    if card.argument is None:
        return f"... {card.caption}"
    row = f"[{paint(card.mark) if card.mark else 'x'}] {card.name} {card.claim}"
    return f"{row}  ({card.caption})" if card.caption else row
