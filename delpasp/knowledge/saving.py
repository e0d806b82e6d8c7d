"""A program as text, and as a file that is replaced all at once or not at all."""

from __future__ import annotations

from collections.abc import Iterator

from delpasp.knowledge.outputs import write_file as write_file
from delpasp.knowledge.program import Program
from delpasp.language.clauses import Clause
from delpasp.language.directives import Prefer, Statement, write
from delpasp.language.reader import read_statements
from delpasp.language.source import Source, Span


def to_text(program: Program, *, tables: bool | None = None, canonical: bool = False) -> str:
    """The source text less the statements that were cut, and then those that were added, under their notes."""
    source = program.written.source
    appended: dict[object, list[tuple[Statement, str]]] = {}
    cut: set[Span] = set()
    for edit in program.edits():
        for statement in edit.cut:
            appended.pop(_identity(statement), None)
            cut.update(program.written.spans(statement))
        for statement in edit.added:
            appended.setdefault(_identity(statement), []).append((statement, edit.note))
    lines, previous = [], ""
    for line, note in dict.fromkeys(
        (write(statement), note) for copies in appended.values() for statement, note in copies
    ):
        if note != previous:
            lines += ["", f"% {note or 'Added'}"]
            previous = note
        lines.append(line)
    lines += _table_facts(program, tables)
    text = _without(source.text, sorted((span.start, span.end) for span in cut))
    if lines and text and not text.endswith(("\n", "\r")):
        text += source.newline
    text += "".join(line + source.newline for line in (lines if text or not lines or lines[0] else lines[1:]))
    if canonical:
        return "".join(write(one) + "\n" for one, _ in read_statements(Source(text), program.functions))
    return text


def _identity(statement: Statement) -> object:
    return statement.pair if isinstance(statement, Prefer) else statement


def _table_facts(program: Program, tables: bool | None) -> Iterator[str]:
    """By default only the rows that came from Python, which no file holds."""
    for predicate in program.edited_predicates():
        for block in predicate.blocks:
            if block.table and (not block.table.is_file if tables is None else tables):
                yield from (write(Clause(row)) for row in block.rows if predicate.blocks_with(row))


def _without(text: str, spans: list[tuple[int, int]]) -> str:
    """The text less the spans, and less the lines that they leave empty."""
    pieces: list[str] = []
    done = 0
    for start, end in spans:
        before, after = start, end
        while before > done and text[before - 1] in " \t":
            before -= 1
        while after < len(text) and text[after] in " \t":
            after += 1
        if text[after : after + 1] in "\r\n":
            start = before
            alone = not (kept := text[done:before] or "".join(pieces[-1:])) or kept[-1] in "\r\n"
            after += (2 if text.startswith("\r\n", after) else 1) if alone else 0
        if start > done:
            pieces.append(text[done:start])
        done = after
    return "".join([*pieces, text[done:]])
