"""A session as one HTML page. Every step is written out here; `page.js` only chooses which is seen."""

from __future__ import annotations

import re
from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import sha256
from html import escape
from importlib.resources import files

from delpasp.engine.dispute import Dispute
from delpasp.errors import printable
from delpasp.explain.excerpts import Bounds, excerpt
from delpasp.explain.names import Names
from delpasp.explain.wording import counted
from delpasp.language.reader import read_query
from delpasp.render.cards import Card, legend
from delpasp.render.changes import LEVELS, Difference, Line, Version, difference
from delpasp.render.outline import outline
from delpasp.render.page import preformatted, whole_page
from delpasp.render.svg import KEY, DrawingError, to_svg
from delpasp.render.tree import Tree
from delpasp.session import dialogue
from delpasp.session.dialogue import SHOWN, Record
from delpasp.session.state import State, Step

_NODES, _WIDTH = 14, 4
"""About so much of a tree fits on a slide. The lines that a step is about are drawn in any case."""


def page(start: State, steps: Sequence[Step], transcript: Record) -> str:
    """A document that needs no other file, and is forbidden to load any."""
    style, script = (files("delpasp.session").joinpath(f"page.{kind}").read_text("utf-8") for kind in ("css", "js"))
    digest = b64encode(sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    head = f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n<style>\n{style}</style>\n'
    title = f"A session about {printable(start.topic.query)}"
    slides = [
        _slide(number, step, tree, transcript)
        for number, (tree, step) in enumerate(zip(_trees(steps), steps, strict=True))
    ]
    parts = [_header(title, transcript), "<main>", *slides, "</main>", f"<script>{script}</script>"]
    return whole_page(title, "\n".join(["<body>", *parts, "</body>"]), head)


def embedded(html: str) -> str:
    """The page in a frame, which keeps its style, script and keys apart from a notebook's."""
    return (
        '<iframe title="A session, step by step" sandbox="allow-scripts" allowfullscreen '
        f'style="width: 100%; height: 640px; border: 1px solid #c9c9c9" srcdoc="{escape(html)}"></iframe>'
    )


def _trees(steps: Sequence[Step]) -> Iterator[Difference | None]:
    """The client's tree after each step. It also has the lines of the steps on either side, to lead the eye."""
    names, before, focus = Names(), None, Line()
    for number, step in enumerate(steps):
        state = step.state
        if not state.received:
            before = None
            yield None
            continue
        same = before and before.dispute.program is state.program and before.dispute
        dispute = same or Dispute(state.program, state.client.criteria, read_query(state.topic.query)[1:])
        focus = next(iter(_lines(step)), focus)
        lines = [focus, *(line for near in steps[max(0, number - 1) : number + 2] for line in _lines(near))]
        bounds = Bounds(_NODES + len(focus), _WIDTH, max(LEVELS - 1, len(focus)))
        graph = excerpt(dispute.root(state.received[0][0]), bounds, full=True, lines=lines)
        now = Version(Tree(graph, names), dispute)
        yield difference(now, before, focus)
        before = now


def _lines(step: Step) -> list[Line]:
    """The lines that a step is about."""
    if step.rule in ("t1", "t6") and step.state.status is None:
        return [step.state.received[-1]]
    return [(*denier.line, denier.argument) for denier in step.deniers[:_WIDTH]]


def _header(title: str, transcript: Record) -> str:
    options = "".join(
        f"<option>{number}. {step['rule']} {dialogue.title(step)}</option>"
        for number, step in enumerate(transcript["steps"], 1)
    )
    return (
        f'<header><h1 title="{escape(title)}">{escape(title)}</h1>\n<nav aria-label="Steps">'
        '<button id="previous" title="Left arrow">&larr; Back</button>'
        '<button id="next" title="Right arrow">Next &rarr;</button>'
        f'<select id="steps" aria-label="Go to a step" autocomplete="off">{options}</select>'
        '<button id="fit" title="F" aria-pressed="false">Fit tree</button></nav></header>'
    )


def _slide(number: int, step: Step, tree: Difference | None, transcript: Record) -> str:
    record, total = transcript["steps"][number], len(transcript["steps"])
    names = {str(card.argument): card.name for card in (tree.cards if tree else ()) if card.argument}
    parts = list(_story(record, names))
    if number == 0 and transcript["context"]:
        parts.insert(0, _box("context", "context", _list(_clauses(transcript["context"]))))
    if step.state.status:
        ending, counts = map(escape, dialogue.conclusion(transcript).split("\n"))
        parts.append(_box(f"ending {step.state.status}", "outcome", f"<p><b>{ending}</b></p><p>{counts}</p>"))
    else:
        preferences, deniers = len(step.state.preference_questions), len(step.state.denier_questions)
        pending = f"{counted(preferences, 'preference question')}, {counted(deniers, 'denier question')}"
        parts.append(f'<p class="pending">Pending: {pending}.</p>')
    return (
        f'<section class="step"><h2><span class="rule">{step.rule}</span> <span>{dialogue.title(record)}</span> '
        f'<span class="count">Step {number + 1:,} of {total:,}</span></h2>\n'
        f'<div class="story">{"".join(parts)}</div>\n<figure>{_figure(tree)}</figure></section>'
    )


def _story(step: Record, names: Mapping[str, str]) -> Iterator[str]:
    for speaker, speech in dialogue.speeches(step):
        words = f"<p>{_name(speech.sent, names)}{_text(speech.words)}</p>"
        yield _box(speaker, speaker, words + _list([*_clauses(speech.clauses), *_arguments(speech.arguments, names)]))
    label, deniers = dialogue.objections(step)
    if deniers:
        yield _box("objections", label, _list(_arguments(deniers, names)))
    for kind, (verb, clauses) in zip(("gained", "lost"), dialogue.changes(step), strict=True):
        if clauses:
            yield _box(kind, f"the client {verb}", _list(_clauses(clauses)))


def _box(kind: str, label: str, content: str) -> str:
    return f'<div class="{kind}"><h3>{label}</h3>{content}</div>'


def _clauses(clauses: Iterable[str]) -> list[str]:
    return [_text(f"{clause}.") for clause in clauses]


def _arguments(arguments: Iterable[str], names: Mapping[str, str]) -> list[str]:
    return [_name(argument, names) + _text(argument) for argument in arguments]


def _name(argument: str, names: Mapping[str, str]) -> str:
    """What the picture calls the argument, if it is there."""
    return f'<b class="name">{names[argument]}</b> ' if argument in names else ""


def _text(text: str) -> str:
    """A long text opens on a click. Lines break between rules where they can, and never inside an arrow."""
    whole, short = printable(text), printable(dialogue.cut(text))
    if whole != short:
        return f'<details class="long"><summary>{escape(short)}</summary>{escape(whole)}</details>'
    pieces = re.split(r"(?<=; )|(?<=\} )|(?<= )(?=\{)", whole)
    html = "".join(f'<span class="piece">{escape(piece)}</span>' for piece in pieces) if pieces[1:] else escape(whole)
    return html.replace(" -&lt; ", ' <span class="arrow">-&lt;</span> ')


def _list(items: Sequence[str]) -> str:
    first, rest = ("".join(f"<li>{item}</li>" for item in some) for some in (items[:SHOWN], items[SHOWN:]))
    more = rest and f"<details><summary>and {len(items) - SHOWN:,} more</summary><ul>{rest}</ul></details>"
    return first and f"<ul>{first}</ul>{more}"


def _figure(tree: Difference | None) -> str:
    if tree is None:
        return '<p class="none">The client has adopted no justification, so there is no tree.</p>'
    is_whole = all(card.argument for card in tree.cards)
    news = " ".join(tree.sentences) or ("Nothing changes." if is_whole else "Nothing changes in this part.")
    return f"<figcaption><h3>the client's tree</h3> <span>{news}</span></figcaption>{_picture(tree.cards)}"


def _picture(cards: list[Card]) -> str:
    try:
        picture, key = to_svg([cards]), KEY
    except DrawingError:
        picture = preformatted("\n".join([*outline(cards), "", *legend(cards)]))
        key = "U undefeated, D defeated. Install the draw extra of delpasp for pictures."
    return f'<div class="tree">{picture}</div><p class="key">{key}</p>'
