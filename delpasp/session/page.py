"""The steps of a session as slides, which `render.pages` makes into one page."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence

from delpasp.engine.dispute import Dispute
from delpasp.explain.excerpts import Bounds, excerpt
from delpasp.explain.names import ArgumentNames
from delpasp.explain.wording import counted
from delpasp.language.reader import read_query
from delpasp.render.changes import Difference, ShownLine, Version, difference
from delpasp.render.pages import Panel, Slide, embedded, session_page
from delpasp.render.tree import Tree
from delpasp.session import dialogue
from delpasp.session.dialogue import Record
from delpasp.session.state import State
from delpasp.session.steps import Step

__all__ = ["embedded", "page"]

_NODES, _WIDTH, _LEVELS = 12, 4, 5
"""About so much of a tree fits on a slide. The lines that a step is about are drawn in any case."""


def page(start: State, steps: Sequence[Step], transcript: Record) -> str:
    slides = [
        _slide(step, record, tree) for step, record, tree in zip(steps, transcript["steps"], _trees(steps), strict=True)
    ]
    if slides and transcript["context"]:
        context = Panel("context", "context", items=_clauses(transcript["context"]))
        slides[0] = slides[0]._replace(story=[context, *slides[0].story])
    if slides:
        slides[-1] = slides[-1]._replace(changes=[*_ending(transcript), *slides[-1].changes], pending="")
    return session_page(f"A session about {transcript['query']}", slides)


def _trees(steps: Sequence[Step]) -> Iterator[Difference | None]:
    """The client's tree after each step. It also has the lines of the steps on either side, to lead the eye."""
    names, before, focus = ArgumentNames(), None, ShownLine()
    drawn: set[str] = set()
    for number, step in enumerate(steps):
        state = step.state
        root = state.justification
        if before and before.tree.argument != root:
            before, focus = None, ShownLine()
        if root is None:
            yield None
            continue
        same = before and before.dispute.program is state.program and before.dispute
        dispute = same or Dispute(state.program, state.client.criteria, read_query(state.topic.query)[1:])
        focus = next(iter(_lines(step)), focus)
        lines = [focus, *(line for near in steps[max(0, number - 1) : number + 2] for line in _lines(near))]
        bounds = Bounds(_NODES + len(focus), _WIDTH, max(_LEVELS, len(focus)))
        now = Version(Tree(excerpt(dispute.root(root), bounds, full=True, lines=lines), names), dispute)
        changed = difference(now, before, focus, drawn)
        drawn.update(card.name for card in changed.cards)
        before = now
        yield changed


def _lines(step: Step) -> list[ShownLine]:
    """The lines that a step is about."""
    if step.rule in ("t1", "t6", "t13") and step.state.status is None:
        return list(step.state.lines[-1:])
    return [(*denier.line, denier.argument) for denier in step.deniers[:_WIDTH]]


def _slide(step: Step, record: Record, tree: Difference | None) -> Slide:
    cards = tree.cards if tree else []
    names = {str(card.argument): card.name for card in cards if card.argument}
    (gains, gained), (loses, lost) = dialogue.changes(record)
    changes = [Panel("lost", f"the client {loses}", items=_clauses(lost))] * bool(lost)
    changes += [Panel("gained", f"the client {gains}", items=_clauses(gained))] * bool(gained)
    preferences, deniers = len(step.state.preference_questions), len(step.state.denier_questions)
    is_whole = all(card.argument for card in cards)
    return Slide(
        step.rule,
        dialogue.title(record),
        list(_story(record, names)),
        changes,
        f"{loses} {len(lost):,}" if record["withdrawn"] or record.get("overturned") else "",
        f"Pending: {counted(preferences, 'preference question')}, {counted(deniers, 'denier question')}.",
        cards,
        " ".join(tree.sentences if tree else ()) or f"Nothing changes{'' if is_whole else ' in this part'}.",
    )


def _story(step: Record, names: Mapping[str, str]) -> Iterator[Panel]:
    for speaker, speech in dialogue.speeches(step):
        items = [*_clauses(speech.clauses), *((names.get(one, ""), one) for one in speech.arguments)]
        yield Panel(speaker, speaker, [speech.words], items, names.get(speech.sent, ""))
    label, deniers = dialogue.objections(step)
    if deniers:
        yield Panel("objections", label, items=[(names.get(one, ""), one) for one in deniers])


def _ending(transcript: Record) -> Iterator[Panel]:
    """The outcome, and everything that an agreement cost the client."""
    yield Panel(f"ending {transcript['outcome']}", "outcome", dialogue.conclusion(transcript).split("\n"))
    if transcript["withdrawn"]:
        numbers = {one: number for number, step in enumerate(transcript["steps"], 1) for one in step["withdrawn"]}
        lost = [(f"step {numbers[clause]}", f"{clause}.") for clause in transcript["withdrawn"]]
        yield Panel("lost total", "lost in this session", items=lost)


def _clauses(clauses: Iterable[str]) -> list[tuple[str, str]]:
    return [("", f"{clause}.") for clause in clauses]
