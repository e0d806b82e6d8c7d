"""Trees in Graphviz's language. Each argument is a triangle in a cluster of its own, whose label is the claim."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from delpasp.render.cards import Card, legend
from delpasp.render.fitting import fitted

_LOOKS = {
    "U": 'style=filled, fillcolor="#17479e", fontcolor=white',
    "D": 'style=filled, fillcolor="#cfcfcf"',
    "": 'style=dashed, color="#666666"',
}


def to_dot(trees: Sequence[Sequence[Card]], title: Sequence[str] = ()) -> str:
    notes = [*title, *legend([card for cards in trees for card in cards])]
    wrapped = [line for note in notes for line in fitted(note, 100, 10)]
    lines = [
        "digraph dialectical_trees {",
        '  graph [compound=true, ranksep=0.5, pad=0.4, fontname="monospace", labeljust=l];',
        '  node [shape=triangle, fixedsize=shape, width=1.2, height=1, fontname="monospace", fontsize=12];',
        '  edge [fontname="monospace", fontsize=10];',
        *(f"  {line}" for number, cards in enumerate(trees) for line in _statements(cards, f"t{number}_")),
        f"  label={_quoted(wrapped, 'l')};",
        "}",
    ]
    return "\n".join(lines) + "\n"


def _statements(cards: Sequence[Card], prefix: str) -> Iterator[str]:
    for position, card in enumerate(cards):
        node, parent = f"{prefix}{position}", f"{prefix}{card.parent}"
        caption = _quoted([f" {line} " for line in fitted(card.caption, 28, 4)], "n")
        if card.argument is None:
            yield f"{node} [shape=plaintext, fixedsize=false, height=0.3, label={caption}];"
            yield f"{parent} -> {node} [dir=none, style=dotted];"
            continue
        frame = 'color="#b45309"; penwidth=3' if card.is_highlighted else 'color="#c9c9c9"'
        yield f"subgraph cluster_{node} {{"
        yield f"  label={_quoted(fitted(card.claim, 28, 4), 'n')}; labeljust=c; style=rounded; {frame};"
        yield f"  {node} [label={_quoted([card.mark or 'x', card.name], 'n')}, {_LOOKS[card.mark]}];"
        yield "}"
        if card.parent is not None:
            arrows = "both" if card.kind == "blocking" else "back"
            style = "solid" if card.mark else "dashed"
            yield f"{parent} -> {node} [dir={arrows}, style={style}, lhead=cluster_{node}, label={caption}];"


def _quoted(lines: Sequence[str], ending: str) -> str:
    """Graphviz reads backslashes and entities in a label. Each line is its own string, as long ones can fail."""
    escaped = (line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in lines)
    return " + ".join(f'"{line}\\{ending}"' for line in escaped) or '""'
