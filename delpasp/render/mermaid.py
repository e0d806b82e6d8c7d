"""Trees as a Mermaid flowchart. The triangle is a character, which every version of Mermaid can draw."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from delpasp.explain.wording import counted
from delpasp.render.cards import Card, rule_lines
from delpasp.render.fitting import fitted

_WIDE = '%%{init: {"flowchart": {"wrappingWidth": 480}}}%%\n'
"""Labels come already broken into lines."""
_SYMBOLS = {"U": "▲ {} U", "D": "△ {} D", "": "△ {} excluded"}
_CLASSES = {
    "U": "fill:#dfe8f7,stroke:#17479e,color:#1c1c1c",
    "D": "fill:#e6e6e6,stroke:#595959,color:#1c1c1c",
    "aside": "fill:#ffffff,stroke:#666666,color:#555555,stroke-dasharray:4",
    "highlighted": "stroke:#b45309,stroke-width:4px",
}
_MAX_LENGTH, _MAX_EDGES = 50_000, 500
"""Mermaid refuses a diagram that is past either. It counts characters in UTF-16."""
_CUT = "{} left out, to keep within the size that Mermaid draws. The marks take account of them."
_UNSAFE = re.compile(r"[^\w ,()]|(?<![^\W_])_|_(?![^\W_])|(?<=direction) |(?<=\d)\)(?= )|ﬂ")
"""Whatever Mermaid's lexer, its Markdown or HTML could act on. Even in quotes, `direction TB` is a statement."""


def to_mermaid(trees: Sequence[Sequence[Card]], title: Sequence[str] = ()) -> str:
    """If there is not room for all, what is highlighted is kept first, and then the tops of the trees."""
    opening = [_WIDE, "flowchart BT\n", *([_note("title", title)] if title else [])]
    closing = [f"  classDef {name} {look}\n" for name, look in _CLASSES.items()]
    room = _MAX_LENGTH - _length("".join([*opening, *closing, _note("cut", [_CUT]) * 2]))
    ranked = sorted(rank for number, cards in enumerate(trees) for rank in _ranks(cards, number))
    kept: dict[tuple[int, int], str] = {}
    for *_, number, position in ranked[:_MAX_EDGES]:
        text = "".join(f"  {line}\n" for line in _statements(trees[number][position], f"t{number}_", position))
        if (room := room - _length(text)) < 0:
            break
        kept[number, position] = text
    if len(kept) < len(ranked):
        opening.append(_note("cut", [_CUT.format(counted(len(ranked) - len(kept), "node is", "nodes are"))]))
    return "".join([*opening, *map(kept.__getitem__, sorted(kept)), *closing])


def _ranks(cards: Sequence[Card], number: int) -> Iterator[tuple[bool, int, int, int]]:
    """A parent always ranks before its children."""
    wanted: set[int | None] = set()
    for position, card in reversed(list(enumerate(cards))):
        if card.is_highlighted or position in wanted:
            wanted |= {position, card.parent}
        yield position not in wanted, card.depth, number, position


def _length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def _note(name: str, sentences: Sequence[str]) -> str:
    return f"  {name}[{_label([line for one in sentences[:8] for line in fitted(one, 48, 16)])}]:::aside\n"


def _statements(card: Card, prefix: str, position: int) -> Iterator[str]:
    node, parent = f"{prefix}{position}", f"{prefix}{card.parent}"
    caption = _label(fitted(card.caption, 28, 4))
    if card.argument is None:
        yield from (f"{node}[{caption}]:::aside", f"{node} -.- {parent}")
        return
    rules = [line for rule in rule_lines(card.argument, 3) for line in fitted(rule, 46, 3)]
    label = _label([*fitted(card.claim, 36, 4), _SYMBOLS[card.mark].format(card.name), *rules])
    yield f"{node}[{label}]:::{card.mark or 'aside'}"
    if card.is_highlighted:
        yield f"class {node} highlighted"
    if card.parent is not None:
        arrow = ("<" if card.kind == "blocking" else "") + ("-->" if card.mark else "-.->")
        yield f"{node} {arrow}|{caption}| {parent}"


def _label(lines: Sequence[str]) -> str:
    return '"' + "<br>".join(_UNSAFE.sub(lambda found: f"#{ord(found[0])};", line) for line in lines) + '"'
