"""Checking a text, and cutting it into *runs* of neighbouring plain statements, with no Python for each statement.

The lines of a large program mostly differ only in their digits. With a 0 for each digit, the lines

    owes(c17, 250).
    owes(c18, 975).

are both `owes(c00, 000).`, and if that is a plain statement then so are they. So each such *stencil* is checked once.
Where lines vary more than that, or statements span lines, a pattern goes over the text itself.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from delpasp.language.bulk import patterns
from delpasp.language.bulk.patterns import Features
from delpasp.language.source import Source, Span
from delpasp.language.tokens import DIGITS, STATEMENT
from delpasp.limits import check_time

Run = tuple[int, int]
"""The offsets at which some neighbouring plain statements start and end."""

RUN_LENGTH = 8192
"""The most characters in a run, and so about the least that a query reads. A longer statement goes to the parser."""
_PATIENCE = 211
"""One in so many of the statements that the patterns miss is tried on larger ones, which take as long to compile as
these to parse. It is a prime, so as not to fall in step with statements that come in groups."""
_REPEATS = 6
"""Checking a stencil costs as much as the pattern spends on this many lines."""
_PAUSE = 8
"""Where stencils fail, they are tried again only after this many runs' worth of text."""
_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)


class Heads(NamedTuple):
    """The name in the head of each statement, and its arrow, which is None for a fact. Repeats may be left out."""

    names: Sequence[str]
    arrows: Sequence[str | None]
    are_stencils: bool = False


def stencil(text: str) -> str:
    return _zeroed(text).decode("utf-8", "surrogatepass")


def _zeroed(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass").translate(_ZEROS)


def check(text: str, features: Features) -> tuple[int, Heads]:
    """The length of the plain statements at the start of the text, and their heads."""
    parts = patterns.checker(features).split(text)
    rest = parts[-2] or "" if text else ""
    last = -5 if rest else None
    return len(text) - len(rest), Heads(parts[1:last:4], parts[2:last:4])


def _window(text: str, start: int) -> str:
    """As much text as a run may take, less a last dot that is a decimal point and would pass for a full stop."""
    end = start + RUN_LENGTH
    if text[end : end + 1] in DIGITS and text[end - 1] == ".":
        end -= 1
    return text[start:end]


class TextScan:
    """The runs of a source in order, each with its heads, and the `others`: the statements that are not plain."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.features = Features.of(source.text)
        while wider := self._scan():
            self.features = wider

    def heads(self, run: Run) -> Heads:
        """The heads of a run as they are written, never as stencils."""
        if self.runs[run].are_stencils:
            check_time()
            self.runs[run] = check(self.source.text[run[0] : run[1]], self.features)[1]
        return self.runs[run]

    def _scan(self) -> Features | None:
        """Sort all the statements, unless it turns out that the patterns need more features."""
        self.runs: dict[Run, Heads] = {}
        self.others: list[Span] = []
        self._stencils: dict[bytes, tuple[int, Heads] | None] = {}
        text, features = self.source.text, self.features
        next_statement, first_plain = re.compile(STATEMENT).match, patterns.checker(features).match
        end, next_try = 0, 0 if features.is_long else len(text)
        while (statement := next_statement(text, end)) and statement[1]:
            check_time()
            start, end = statement.span(1)
            if end - start <= RUN_LENGTH and (first := first_plain(text, start, end)) and first[1]:
                window = _window(text, start)
                checked = self._check_lines(window) if start >= next_try else None
                if start >= next_try and not checked:
                    next_try = start + _PAUSE * RUN_LENGTH
                length, heads = checked or check(window, features)
                end = start + length
                self.runs[start, end] = heads
                continue
            self.others.append(Span(self.source, start, end))
            if len(self.others) % _PATIENCE == 0 and features.is_long:
                wider = features.wider(statement[1])
                if wider != features and (first := patterns.checker(wider).match(text, start, end)) and first[1]:
                    return wider
        return None

    def _check_lines(self, window: str) -> tuple[int, Heads] | None:
        """What `check` gives for the window's whole lines, if they have few stencils and each is plain by itself."""
        lines = _zeroed(window).split(b"\n")
        lines.pop()
        distinct = dict.fromkeys(lines)
        new = [line for line in distinct if line not in self._stencils]
        if not lines or len(new) * _REPEATS > len(lines):
            return None
        for line in new:
            checked = check(text := line.decode("utf-8", "surrogatepass"), self.features)
            self._stencils[line] = checked if patterns.gap(self.features).fullmatch(text, checked[0]) else None
        pairs: dict[tuple[str, str | None], None] = {}
        for line in distinct:
            if (known := self._stencils[line]) is None:
                return None
            pairs.update(dict.fromkeys(zip(known[1].names, known[1].arrows, strict=True)))
        names, arrows = zip(*pairs, strict=True)
        start, known = window.rfind("\n") + 1, None
        while not known or not known[0]:  # The run ends with its last statement, and not with a comment.
            start = window.rfind("\n", 0, start - 1) + 1
            known = self._stencils[lines.pop()]
        return start + known[0], Heads(names, arrows, "0" in "".join(names))
