"""Trees as a Mermaid flowchart. The triangle is a character, which every version of Mermaid can draw."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from delpasp.render.cards import Card, rule_lines
from delpasp.render.fitting import fitted

_WIDE = '%%{init: {"flowchart": {"wrappingWidth": 480}}}%%\n'
"""Labels come already broken into lines."""
_SYMBOLS = {"U": "△ {} U", "D": "▲ {} D", "": "△ {} excluded"}
_CLASSES = {
    "U": "fill:#e3f4e6,stroke:#1c1c1c,color:#1c1c1c",
    "D": "fill:#f6e0e0,stroke:#7a2e2e,color:#1c1c1c",
    "aside": "fill:#ffffff,stroke:#666666,color:#555555,stroke-dasharray:4",
    "highlighted": "stroke:#b45309,stroke-width:4px",
}
_UNSAFE = re.compile(r"[^\w ,()]|(?<![^\W_])_|_(?![^\W_])|(?<=direction) |(?<=\d)\)(?= )|ﬂ")
"""Whatever Mermaid's lexer, its Markdown or HTML could act on. Even in quotes, `direction TB` is a statement."""


def to_mermaid(trees: Sequence[Sequence[Card]], title: Sequence[str] = ()) -> str:
    lines = [line for number, cards in enumerate(trees) for line in _statements(cards, f"t{number}_")]
    if title:
        lines.insert(0, f"title[{_label([line for one in title for line in fitted(one, 48, 6)])}]:::aside")
    lines += [f"classDef {name} {look}" for name, look in _CLASSES.items()]
    return "".join([_WIDE, "flowchart BT\n", *(f"  {line}\n" for line in lines)])


def _statements(cards: Sequence[Card], prefix: str) -> Iterator[str]:
    for position, card in enumerate(cards):
        node, parent = f"{prefix}{position}", f"{prefix}{card.parent}"
        caption = _label(fitted(card.caption, 28, 4))
        if card.argument is None:
            yield from (f"{node}[{caption}]:::aside", f"{node} -.- {parent}")
            continue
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
