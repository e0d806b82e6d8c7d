"""Trees as SVG. Graphviz places boxes of given sizes, and is shown no text, so the installed fonts change nothing.

The picture has no ids and no style sheet, so that several can share a page.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from html import escape
from importlib import import_module
from math import ceil
from typing import NamedTuple

from delpasp.extras import needing
from delpasp.render.cards import Card, rule_lines
from delpasp.render.fitting import cells, fitted

_FONT = "ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace"
_ADVANCE = 0.62
"""The width of a character, as a share of its size."""
_INK, _GREY, _FRAME, _ACCENT = "#1c1c1c", "#595959", "#c9c9c9", "#b45309"
_FILLS = {"U": "#17479e", "D": "#cfcfcf", "": "#ffffff"}
"""Not green and red, since an undefeated argument may be for a refusal."""
_LARGE, _SMALL, _LEADING = 14, 11, 4
_PAD, _GAP, _RISE, _MARGIN = 10, 18, 40, 16
_BASE, _HEIGHT = 76, 54
"""The size of a triangle."""
_HEAD = 12
"""The room that an arrowhead needs."""
_PAGE = 1300
"""Trees stand side by side up to this width."""
_WIDE = 12
"""A tree of more cards than this is wider than a screen."""
_KEY = "U undefeated, D defeated. One arrowhead: proper defeat. Two: blocking."


class _Face(NamedTuple):
    """The lines of text on a card."""

    caption: list[str]
    claim: list[str]
    rules: list[str]

    @property
    def width(self) -> int:
        widths = [_width([*self.caption, *self.rules], _SMALL), _width(self.claim, _LARGE), _BASE + 48]
        return max(widths) + 2 * _PAD

    @property
    def top(self) -> int:
        """The height above the triangle."""
        return _PAD + len(self.caption) * (_SMALL + _LEADING) + len(self.claim) * (_LARGE + _LEADING) + 4

    @property
    def bottom(self) -> int:
        return _HEIGHT + 6 + len(self.rules) * (_SMALL + _LEADING) + _PAD if self.claim else 0


class _Box(NamedTuple):
    centre: int
    top: int
    width: int
    height: int
    apex: int


def to_svg(trees: Sequence[Sequence[Card]], title: Sequence[str] = ()) -> str:
    """The first line of the title is the heading, and the others are notes."""
    heading = [line for one in title[:1] for line in fitted(one, 64, 3)]
    notes = [line for one in title[1:] for line in fitted(one, 84, 12)]
    parts = [_text(heading, _MARGIN, _MARGIN, _LARGE, 'font-weight="bold"')]
    y = _MARGIN + len(heading) * (_LARGE + _LEADING)
    parts.append(_text(notes, _MARGIN, y + 2, _SMALL, f'fill="{_GREY}"'))
    y += len(notes) * (_SMALL + _LEADING) + (_GAP if title else 0)
    x, bottom = _MARGIN, y
    right = _MARGIN + max(_width(heading, _LARGE), _width([*notes, _KEY] if trees and title else notes, _SMALL))
    for cards in trees:
        faces = list(map(_face, cards))
        boxes = _layout(cards, faces)
        width, height = max(b.centre + b.width // 2 for b in boxes), max(b.top + b.height for b in boxes)
        if x > _MARGIN and x + width > _PAGE:
            x, y = _MARGIN, bottom + 2 * _GAP
        parts += [f'<g transform="translate({x} {y})" text-anchor="middle">', *_arrows(cards, boxes)]
        parts += [*map(_card, cards, faces, boxes), "</g>"]
        right, bottom, x = max(right, x + width), max(bottom, y + height), x + width + 2 * _GAP
    if trees and title:
        parts.append(_text([_KEY], _MARGIN, bottom + _PAD, _SMALL, f'fill="{_GREY}"'))
        bottom += _PAD + _SMALL
    width, height = right + _MARGIN, bottom + _MARGIN
    label = escape(title[0] if title else "Dialectical tree")
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
        f' role="img" aria-label="{label}" font-family="{_FONT}" fill="{_INK}">'
    )
    background = f'<rect width="{width}" height="{height}" fill="#ffffff"/>'
    return "\n".join([opening, background, *filter(None, parts), "</svg>\n"])


def _width(lines: Sequence[str], size: int) -> int:
    return ceil(max(map(cells, lines), default=0) * size * _ADVANCE)


def _face(card: Card) -> _Face:
    rules = rule_lines(card.argument, 4) if card.argument and card.mark else []
    wrapped = [line for rule in rules for line in fitted(rule, 46, 4 if len(rules) < 3 else 2)]
    return _Face(fitted(card.caption, 46 if card.mark else 28, 4), fitted(card.claim, 36, 4), wrapped)


def _layout(cards: Sequence[Card], faces: Sequence[_Face]) -> list[_Box]:
    """The cards of one level have one height, so that arrows run only in the gaps between levels."""
    levels = range(1 + max(card.depth for card in cards))
    above, below = [0 for _ in levels], [0 for _ in levels]
    for card, face in zip(cards, faces, strict=True):
        above[card.depth], below[card.depth] = max(above[card.depth], face.top), max(below[card.depth], face.bottom)
    children = Counter(card.parent for card in cards)
    widths = [max(face.width, _HEAD * children[position] + 2 * _PAD) for position, face in enumerate(faces)]
    fans = [0 for _ in levels]
    for position, card in enumerate(cards):
        fans[card.depth] = max(fans[card.depth], min(children[position], 24))
    tops = [0]
    for level in levels:
        tops.append(tops[-1] + above[level] + below[level] + _RISE + 8 * fans[level])
    centres = _centres(cards, widths)
    left = min(centre - width // 2 for centre, width in zip(centres, widths, strict=True))
    return [
        _Box(centre - left, tops[card.depth], width, height, tops[card.depth] + above[card.depth])
        for card, face, centre, width in zip(cards, faces, centres, widths, strict=True)
        for height in [above[card.depth] + below[card.depth] if card.argument else face.top + _PAD // 2]
    ]


def _centres(cards: Sequence[Card], widths: Sequence[int]) -> list[int]:
    with needing("draw", "the format svg"):
        pygraphviz = import_module("pygraphviz")
    graph = pygraphviz.AGraph(directed=True, ordering="out", nodesep=_GAP / 72, splines="none")
    graph.node_attr.update(shape="box", label="", fixedsize="true")
    for position, (card, width) in enumerate(zip(cards, widths, strict=True)):
        graph.add_node(position, width=width / 72)
        if card.parent is not None:
            # A heavy edge is drawn straight, which puts the root of a wide tree above its first line, at the left.
            graph.add_edge(card.parent, position, weight=1000 if card.is_highlighted and len(cards) > _WIDE else 1)
    graph.layout("dot")
    return [round(float(graph.get_node(position).attr["pos"].split(",")[0])) for position in range(len(cards))]


def _arrows(cards: Sequence[Card], boxes: Sequence[_Box]) -> Iterator[str]:
    """From the top of each defeater to a place of its own on the bottom of its target."""
    children: dict[int, list[int]] = {}
    for position, card in enumerate(cards):
        if card.parent is not None:
            children.setdefault(card.parent, []).append(position)
    for parent, positions in children.items():
        target = boxes[parent]
        step = min(24, (target.width - 2 * _PAD) / len(positions))
        for number, position in enumerate(positions):
            card, box = cards[position], boxes[position]
            x, y = round(target.centre + step * (number - (len(positions) - 1) / 2)), target.top + target.height
            start, end = box.top - 9 * (card.kind == "blocking"), y + 9 * bool(card.kind)
            colour, dashes = (_INK, "") if card.mark else (_GREY, ' stroke-dasharray="4 3"')
            middle = (start + end) // 2
            path = f"M{box.centre} {start}C{box.centre} {middle} {x} {middle} {x} {end}"
            heads = [f"M{x} {y}l5 10h-10z"] if card.kind else []
            heads += [f"M{box.centre} {box.top}l5 -10h-10z"] if card.kind == "blocking" else []
            yield (
                f'<g class="{card.kind or "cut"}"><path d="{path}" fill="none" stroke="{colour}" stroke-width="1.4"'
                + f"{dashes}/>"
                + "".join(f'<path class="head" d="{head}" fill="{colour}"/>' for head in heads)
                + "</g>"
            )


def _card(card: Card, face: _Face, box: _Box) -> str:
    x, apex = box.centre, box.apex
    frame = f'stroke="{_ACCENT}" stroke-width="4"' if card.is_highlighted else f'stroke="{_FRAME}"'
    dashes = "" if card.mark else ' stroke-dasharray="4 3"'
    kind = "node" if card.mark else "excluded" if card.argument else "note"
    parts = [
        f'<g class="{kind}{" highlighted" * card.is_highlighted}"'
        + (">" if card.node is None else f' data-node="{card.node}" data-mark="{card.mark}">'),
        f'<rect x="{x - box.width // 2}" y="{box.top}" width="{box.width}" height="{box.height}" rx="6"'
        f' fill="{"#fff8e6" if card.is_highlighted else "#ffffff"}" {frame}{dashes}/>',
        _text(face.caption, x, box.top + _PAD - 2, _SMALL, f'fill="{_GREY}" font-style="italic"'),
    ]
    if card.argument:
        tooltip = "\n".join([f"{card.name}, for {card.claim}", *rule_lines(card.argument, 20)])
        ink = "#ffffff" if card.mark == "U" else _INK
        parts[1:1] = [f"<title>{escape(tooltip)}</title>"]
        parts += [
            _text(face.claim, x, apex - 4 - len(face.claim) * (_LARGE + _LEADING), _LARGE, 'font-weight="bold"'),
            f'<path d="M{x} {apex}l{_BASE // 2} {_HEIGHT}h{-_BASE}z" fill="{_FILLS[card.mark]}" stroke="{_INK}"'
            f' stroke-width="1.4"{dashes}/>',
            _text([card.name], x, apex + _HEIGHT - 22, 13, f'fill="{ink}"'),
            _text([card.mark] if card.mark else [], x + _BASE // 2, apex + 8, 20, 'font-weight="bold"'),
            _text(face.rules, x, apex + _HEIGHT + 6, _SMALL),
        ]
    return "\n".join([*filter(None, parts), "</g>"])


def _text(lines: Sequence[str], x: int, top: int, size: int, look: str = "") -> str:
    return "".join(
        f'<text x="{x}" y="{top + size + number * (size + _LEADING)}" font-size="{size}"{look and " "}{look}>'
        f"{escape(line, quote=False)}</text>"
        for number, line in enumerate(lines)
    )
