"""Explanations, trees and sessions as HTML, from the templates beside this file. No page needs another file."""

from __future__ import annotations

import re
from base64 import b64encode
from collections.abc import Container, Sequence
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from delpasp.errors import printable
from delpasp.explain.account import Account
from delpasp.explain.phrasing import Phrasing
from delpasp.explain.sentences import abridged, cut_notice, derivation, heading, passages
from delpasp.explain.wording import counted
from delpasp.render.cards import Card, rule_lines
from delpasp.render.figures import deciding_line, tree_cards
from delpasp.render.outline import parts

_SMALL = 9
"""A tree of up to so many cards is shown whole, as a chart. A larger one is an outline, with its branches folded."""
_SHOWN, _LONGEST = 8, 300
"""A slide has room for so many items of a list, and so many characters of each. The rest opens on a click."""


class Row(NamedTuple):
    """A card, and what the nested lists of a template need to know about it."""

    card: Card
    rules: list[str]
    closes: int | None
    """How many lists end after it, or None if its children's list begins."""
    continues: int | None
    """The part in which its children are."""
    folds: int
    """If it is the first of some branches that are folded away, how many there are."""


class Drawing(NamedTuple):
    parts: list[list[Row]]
    is_small: bool
    has_folds: bool


class Panel(NamedTuple):
    """A box on a slide: some lines of text, and then clauses or arguments, each with its name in the tree if any."""

    kind: str
    label: str
    lines: Sequence[str] = ()
    items: Sequence[tuple[str, str]] = ()
    name: str = ""


class Slide(NamedTuple):
    """One step of a session."""

    rule: str
    title: str
    story: Sequence[Panel]
    changes: Sequence[Panel]
    loss: str
    """What the menu says of a step at which the client loses something."""
    pending: str
    cards: Sequence[Card]
    news: str
    """What has changed in the tree."""


def _drawing(cards: Sequence[Card], may_fold: bool = True) -> Drawing:
    """Of the children of a highlighted card, only the first is in sight. So it is for the root of any large tree."""
    is_small = len(cards) <= _SMALL
    children: dict[int | None, list[int]] = {}
    for position, card in enumerate(cards):
        children.setdefault(card.parent, []).append(position)
    parents = [n for n, card in enumerate(cards) if may_fold and not is_small and (card.is_highlighted or not n)]
    folds = {some[1]: len(some) - 1 for some in (children.get(n, []) for n in parents) if len(some) > 1}
    drawn = []
    for part in parts(cards):
        depths = [cards[position].depth for position, _ in (*part[1:], part[0])]
        drawn.append(
            [
                Row(card, rules, None if after > card.depth else card.depth - after, later, folds.get(n, 0) * bool(row))
                for row, ((n, later), after) in enumerate(zip(part, depths, strict=True))
                for card in [cards[n]]
                for rules in [rule_lines(card.argument, 3) if card.argument and card.mark else []]
            ]
        )
    return Drawing(drawn, is_small, bool(folds))


def _code(text: str) -> Markup:
    """A browser would break a line in the middle of the arrow."""
    return escape(text).replace(" -< ", Markup(' <span class="arrow">-&lt;</span> '))


def _linked(text: str, names: Container[str], anchor: str) -> Markup:
    link = Markup('<a class="name" href="#{0}{1}">{1}</a>')
    pieces = re.split(r'(?<![\w"])(A[0-9]+)\b', text)
    return Markup().join(link.format(anchor, piece) if piece in names else piece for piece in pieces)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("delpasp.render"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters.update(code=lambda text: _code(printable(text)), linked=_linked, counted=counted)
    return environment


def _render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values) + "\n"


def _document(name: str, title: str, **values: Any) -> str:
    script = (files("delpasp.render") / "templates" / f"{name}.js").read_text("utf-8")
    digest = b64encode(sha256(script.encode()).digest()).decode()
    return _render("document.html", body=f"{name}.html", title=title, script=Markup(script), digest=digest, **values)


def _about(account: Account) -> dict[str, Any]:
    mentions, words = account.reason.mentions, Phrasing(account.program)
    cards = {id(tree): tree_cards(account, tree) for tree in account.trees}
    drawings = {key: _drawing(some) for key, some in cards.items()}
    tree, line = deciding_line(account)
    return {
        "query": str(account.literal),
        "answer": account.answer.value,
        "reason": account.reason.text,
        "facts": list(mentions.facts.items()),
        "missing": [words.sentence(words.absence(one)) for one in dict.fromkeys(mentions.missing)],
        "rules": [(one, "") for one in abridged(list(mentions.rules), account.limit // 2)],
        "deciding": drawings.get(id(tree)),
        "line": [card for card in cards.get(id(tree), ()) if card.node in line],
        "notices": cut_notice(account),
        "passages": [(sentences, drawings.get(id(tree))) for sentences, tree in passages(account)],
        "arguments": {
            account.names[one]: (str(one.claim), [(step, "") for step in derivation(account, one)])
            for one in account.steps
        },
    }


def explanation_page(account: Account) -> str:
    return _document("explanation", heading(account), anchor="argument-", **_about(account))


def explanation_fragment(account: Account) -> str:
    """For a notebook, where several explanations share a page, and so each needs ids of its own."""
    anchor = sha256(f"{account.literal}{account.reason.text}{list(account.names)}".encode()).hexdigest()[:8]
    return _render("explanation.html", anchor=f"argument-{anchor}-", **_about(account))


def tree_fragment(cards: Sequence[Card]) -> str:
    return _render("tree.html", drawing=_drawing(cards, may_fold=False))


def session_page(title: str, slides: Sequence[Slide]) -> str:
    drawings = [slide.cards and _drawing(slide.cards, may_fold=False) for slide in slides]
    return _document("session", title, slides=slides, drawings=drawings, shown=_SHOWN, longest=_LONGEST)


def embedded(html: str) -> str:
    """A session's page in a frame, which keeps its style, script and keys apart from a notebook's."""
    return (
        '<iframe title="A session, step by step" sandbox="allow-scripts" allowfullscreen '
        f'style="width: 100%; height: 640px; border: 1px solid #c9c9c9" srcdoc="{escape(html)}"></iframe>'
    )
