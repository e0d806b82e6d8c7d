"""A program as text: the main file as it was written, less what was cut, and then what was added."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from delpasp.errors import DataError
from delpasp.knowledge import editing, lessons
from delpasp.knowledge.edits import Addition
from delpasp.knowledge.outputs import same_file
from delpasp.knowledge.program import Program
from delpasp.knowledge.text import ProgramText
from delpasp.language.clauses import Clause
from delpasp.language.directives import (
    AgentName,
    Drop,
    Include,
    Priority,
    Statement,
    TableDirective,
    write,
    write_together,
)
from delpasp.language.reader import read_statements
from delpasp.language.source import Source, Span

_LONG_LINE = 10_000
"""No comment that a person writes is longer, so this much is enough to look at before each cut."""


def to_text(program: Program, *, tables: bool | None = None, canonical: bool = False, path: str | None = None) -> str:
    """`path` is the real path of the file that is to hold the text. The files that it names are found from there."""
    program = editing.remove(program, _replaced_tables(program, tables))
    text, source = program.text, program.text.source
    folder = os.path.dirname(path) if path else text.main.folder
    additions = program.edits.additions()
    rewritten, dropped = _rewritten(program, folder)
    in_place = _label_in_place(text, additions, rewritten)
    unnoted = [*_includes(text, path, folder), *dropped]
    kept = _replaced(source.text, sorted(rewritten.items(), key=lambda item: item[0].start))
    kept = lessons.without_empty_headings(kept) if rewritten else kept
    lines = [*map(write, unnoted), *_lines([one for one in additions if one.number not in in_place])]
    lines += _table_facts(program, tables)
    whole = _followed_by(kept, lines, source.newline)
    if canonical:
        whole = "".join(write(one) + "\n" for one, _ in read_statements(Source(whole), program.functions))
    if program.has_table_files and lessons.is_of_first_release(source.text) and not lessons.is_of_first_release(whole):
        return lessons.FIRST_RELEASE + source.newline * 2 + whole
    return whole


def _replaced_tables(program: Program, tables: bool | None) -> list[TableDirective]:
    """Those whose place is taken by rows that are written as facts."""
    if tables is not None:
        return list(program.settings.tables) if tables else []
    from_files = {name for name, block in program.table_blocks() if block.table and block.table.is_file}
    return [directive for directive in program.settings.tables if directive.name not in from_files]


def _rewritten(program: Program, folder: str | None) -> tuple[dict[Span, str], list[Drop]]:
    """The new text of the main file's spans that change, and a `#drop` for each cut from another file."""
    text, cut = program.text, program.edits.cut
    rewritten: dict[Span, str] = {}
    dropped = []
    for statement in cut.values():
        spans = text.spans(statement)
        rewritten.update((span, "") for span in spans if span.source is text.source)
        if any(span.source is not text.source for span in spans):
            dropped.append(Drop(statement))
    if program.settings.agent_name is None and any(isinstance(one, AgentName) for one in cut.values()):
        hidden = (one for file in text.files[:-1] for one, _ in file.directives if isinstance(one, AgentName))
        dropped = list(dict.fromkeys([*dropped, *map(Drop, hidden)]))  # The name that was cut stood in front of these.
    moves = folder != text.main.folder
    # One span may hold several directives, as `a, b > c.` does.
    staying: dict[Span, list[Statement]] = {}
    for directive, span in text.main.directives if rewritten or moves else ():
        if not program.edits.cuts(directive):
            moved = _moved(directive, text.main.folder, folder) if moves else directive
            staying.setdefault(span, []).append(moved)
            if moved != directive:
                rewritten[span] = ""
    return {span: write_together(staying.get(span, ())) for span in rewritten}, dropped


def _label_in_place(text: ProgramText, additions: list[Addition], rewritten: dict[Span, str]) -> set[int]:
    """A rule that only gained a label stays where it is, under its comment. Gives the numbers of those additions."""
    numbers = set()
    for number, rule, note in additions if rewritten else ():
        if isinstance(rule, Clause) and rule.label and not note and not text.labels_of(rule) and rule.span in rewritten:
            rewritten[rule.span] = f"{rule.label}: {text.source.text[rule.span.start : rule.span.end]}"
            numbers.add(number)
    return numbers


def _includes(text: ProgramText, path: str | None, folder: str | None) -> Iterator[Statement]:
    """Those for the files that were loaded with the main one, and one that keeps a copy from including the original."""
    for listed in text.listed:
        yield Include(_relative(listed, folder))
    if text.is_included and text.main.path and path and not same_file(path, text.main.path):
        yield Drop(Include(_relative(text.main.path, folder)))


def _moved(directive: Statement, old: str | None, new: str | None) -> Statement:
    """The directive as it must read in another folder."""
    if isinstance(directive, Drop) and isinstance(directive.statement, Include):
        return Drop(_moved(directive.statement, old, new))
    if isinstance(directive, Include) and not os.path.isabs(directive.path):
        return Include(_relative(os.path.join(old or "", directive.path), new))
    if isinstance(directive, TableDirective) and not os.path.isabs(directive.location):
        from delpasp.tables.locations import split

        file, rest = directive.location, ""
        with suppress(DataError):  # A table that `--facts` replaces need not exist.
            file, rest = split(directive.location, old or "")
        return TableDirective(directive.name, directive.columns, _relative(os.path.join(old or "", file), new) + rest)
    return directive


def _relative(path: str, folder: str | None) -> str:
    """The way from the folder to the file. If they share only the root, they are not likely to move together."""
    path = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
    with suppress(ValueError):  # They are on different drives.
        if folder and os.path.basename(os.path.commonpath([path, folder])):
            path = os.path.relpath(path, folder)
    return path.replace(os.sep, "/")


def _lines(additions: list[Addition]) -> Iterator[str]:
    """A blank line ends what stands under a note, so that nothing which is written later seems to belong to it."""
    previous = ""
    priorities: list[Statement] = []
    for _, statement, note in additions:
        if priorities and not (note == previous and isinstance(statement, Priority)):
            yield write_together(priorities)
            priorities = []
        if note != previous:
            yield from ["", f"% {note}"] if note else [""]
            previous = note
        if isinstance(statement, Priority) and note:
            priorities.append(statement)
            continue
        span = statement.span if isinstance(statement, Clause) and not statement.is_fact and not note else None
        if span and span.comment and not lessons.is_heading(span.comment):
            yield f"% {span.comment}"
        yield write(statement)
    yield from [write_together(priorities)] if priorities else ()
    yield from [""] if previous else ()


def _table_facts(program: Program, tables: bool | None) -> Iterator[str]:
    """By default only the rows that came from Python, which no file holds."""
    for name, block in program.table_blocks():
        if block.table and (not block.table.is_file if tables is None else tables):
            retracted = program.predicate(name).retracted
            yield from (write(Clause(row)) for row in block.rows if row not in retracted)


def _followed_by(text: str, lines: list[str], newline: str) -> str:
    """A blank line comes between if a comment that ends the text would otherwise seem to be about the new lines."""
    if not lines:
        return text
    if text and not text.endswith(("\n", "\r")):
        text += newline
    last = _last_line(text)
    under_comment = _is_comment(last) or any(one.end == len(text) for one in lessons.lessons_in(text)[-1:])
    gap = [""] if last.strip() and (under_comment or not lines[0]) else []
    return text + "".join(line + newline for line in [*gap, *(lines if lines[0] else lines[1:])])


def _last_line(text: str) -> str:
    text = text.removesuffix("\n").removesuffix("\r")
    return text[max(text.rfind("\n"), text.rfind("\r")) + 1 :]


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith("%") or (line.rstrip().endswith("*/") and not re.search(r"\.\s*/\*", line))


def _replaced(text: str, spans: list[tuple[Span, str]]) -> str:
    """The text with new text in the spans. Where that is empty, a line that is left empty goes too."""
    pieces: list[str] = []
    done = 0
    for (_, start, end), new in spans:
        before, after = start, end
        while not new and before > done and text[before - 1] in " \t":
            before -= 1
        while not new and after < len(text) and text[after] in " \t":
            after += 1
        if not new and text[after : after + 1] in "\r\n":
            start = before
            kept = text[done:before] or "".join(pieces[-1:])
            if (not kept or kept[-1] in "\r\n") and not _would_cite(kept, text, after):
                after += 2 if text.startswith("\r\n", after) else 1
        pieces += filter(None, (text[done:start], new))
        done = after
    return "".join([*pieces, text[done:]])


def _would_cite(kept: str, text: str, line_end: int) -> bool:
    """Whether the comment above a line would become the citation of a rule below it, if that line went."""
    above = _last_line(kept[-_LONG_LINE:])
    below = re.compile(r"(?:\r\n?|\n)(?:[ \t]*%[^\r\n]*(?:\r\n?|\n))*[^\r\n.%]+\s*(?:-<|<-|⤙|←)")
    return _is_comment(above) and not lessons.is_heading(above[2:]) and below.match(text, line_end) is not None
