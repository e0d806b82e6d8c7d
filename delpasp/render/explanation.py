"""An explanation as users hold it.

>>> import delpasp
>>> explanation = delpasp.parse("bird(tina). flies(X) -< bird(X).").query("flies(tina)").explain()
>>> explanation.answer.value, [tree.mark for tree in explanation.trees]
('yes', ['U'])
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from typing import Any

from delpasp.engine.dispute import Answer, Criteria
from delpasp.errors import ProgramError, expect
from delpasp.explain.account import Account, gather
from delpasp.explain.sentences import cut_notice, derivation, heading, passages
from delpasp.explain.wording import listed
from delpasp.grounding.assembly import collector_paused
from delpasp.knowledge.outputs import write_file
from delpasp.knowledge.program import Program
from delpasp.language.source import FilePath
from delpasp.language.terms import Lit
from delpasp.render.cards import Card, cards
from delpasp.render.dot import to_dot
from delpasp.render.figures import deciding_line, tree_cards
from delpasp.render.mermaid import to_mermaid
from delpasp.render.outline import Paint, outline
from delpasp.render.records import account_record
from delpasp.render.svg import to_svg
from delpasp.render.tree import Tree

__all__ = ["Explanation", "Tree", "explain", "format_for"]

_SUFFIXES = {
    ".json": "json",
    ".dot": "dot",
    ".gv": "dot",
    ".mmd": "mermaid",
    ".svg": "svg",
    ".html": "html",
    ".htm": "html",
}
_READ_WHOLE = 9
"""In a tree of more nodes than this, the line that decides is named."""
_WIDEST = 60
"""Places are aligned after steps of up to this length."""


def explain(
    program: Program,
    criteria: Criteria,
    literal: Lit,
    answer: Answer | None = None,
    full: bool = False,
    limit: int | None = None,
) -> Explanation:
    """Why a ground query has its answer, in about `limit` nodes. The answer is found if it is not given."""
    expect(limit, int | None, "a number of nodes for limit=")
    if limit is not None and limit < 1:
        raise ProgramError(f"limit= must be at least 1, not {limit}")
    with collector_paused():
        return Explanation(gather(program, criteria, literal, answer, full, limit))


def format_for(path: FilePath) -> str:
    """The format that a file's name suggests."""
    expect(path, str | os.PathLike, "the path of a file to write")
    return _SUFFIXES.get(os.path.splitext(path)[1].lower(), "text")


class Explanation:
    def __init__(self, account: Account) -> None:
        self._account = account
        self.answer = account.answer
        self.reason = account.reason.text
        self.trees = [Tree(graph, account.names) for graph in account.trees]
        self.is_cut = account.is_cut
        """Whether the limit kept something out."""

    def to_text(self, paint: Paint = str) -> str:
        return "\n\n".join("\n".join(lines) for lines in self._paragraphs(paint) if lines) + "\n"

    def _paragraphs(self, paint: Paint) -> Iterator[list[str]]:
        account = self._account
        yield [f"{account.literal}: {paint(account.answer.upper())}", self.reason]
        tree, line = deciding_line(account)
        if tree and len(tree) > max(_READ_WHOLE, len(line)):
            names = [account.names[tree.nodes[node]["argument"]] for node in line]
            yield [f"The deciding line is {listed(names, 16)}, which comes first in its tree."]
        for sentences, tree in passages(account):
            yield ["  " * indent + text for text, indent in sentences]
            if tree and (len(tree) > 1 or sentences):
                yield [line and f"  {line}" for line in outline(cards(tree, account.names), paint)]
        for argument in account.steps:
            steps = derivation(account, argument)
            rows = [(step, "") if isinstance(step, str) else (step.statement, step.source) for step in steps]
            width = min(_WIDEST, max((len(text) for text, where in rows if where), default=0))
            lines = [f"  {text:<{width}}  {where}".rstrip() for text, where in rows]
            yield [f"{account.names[argument]}, for {argument.claim}:", *lines]
        yield cut_notice(account)

    def to_dict(self) -> dict[str, Any]:
        return account_record(self._account)

    def to_json(self) -> str:
        return json.dumps(self.to_dict()) + "\n"

    def _figure(self) -> tuple[list[list[Card]], list[str]]:
        """The trees and their title. Where there is no tree, the sentences stand in for it."""
        account = self._account
        notes = [] if self.trees else [s.text for one in passages(account) for s in one.sentences]
        return [tree_cards(account, tree) for tree in account.trees], [
            heading(account),
            self.reason,
            *notes,
            *cut_notice(account),
        ]

    def to_dot(self) -> str:
        return to_dot(*self._figure())

    def to_mermaid(self) -> str:
        return to_mermaid(*self._figure())

    def to_svg(self) -> str:
        return to_svg(*self._figure())

    def to_html(self) -> str:
        """A whole page, with the reason, the data, the trees and the proof."""
        from delpasp.render.pages import explanation_page

        return explanation_page(self._account)

    def render(self, format: str) -> str:
        writers = {
            "text": self.to_text,
            "json": self.to_json,
            "dot": self.to_dot,
            "mermaid": self.to_mermaid,
            "svg": self.to_svg,
            "html": self.to_html,
        }
        expect(format, str, "the name of a format")
        if format not in writers:
            raise ProgramError(f"there is no format {format!r}; choose from {', '.join(writers)}")
        return writers[format]()

    def save(self, path: FilePath, format: str | None = None) -> None:
        """Write a file, by default in the format that its name suggests."""
        write_file(path, self.render(format or format_for(path)), inputs=self._account.program.files)

    def _repr_html_(self) -> str:
        from delpasp.render.pages import explanation_fragment

        return explanation_fragment(self._account)

    def __repr__(self) -> str:
        return self.to_text().rstrip("\n")
