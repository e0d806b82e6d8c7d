"""Plain statements, which make up nearly all of a large program, read in bulk and only when they are needed.

A statement is plain if it is a fact or rule with no label, `not`, built-in, variable or compound term. Its pattern is
made from the tokenizer's own, and accepts only what the parser would read in the same way.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import repeat

from delpasp.language.clauses import Clause
from delpasp.language.numbers import read_number
from delpasp.language.source import Source, Span
from delpasp.language.terms import Lit, Term
from delpasp.language.tokens import DECIMAL, GAP, KEYWORDS, NAME_TAIL, STATEMENT
from delpasp.limits import check_time

Run = tuple[int, int]
"""The offsets of up to 256 neighbouring facts with one name, or of one rule."""

_PLAIN_QUOTED = r""""[^"\\\r\n\ud800-\udfff]*+"|'[^'\\\r\n\ud800-\udfff]*+'"""
_INSIDE = r"""(?>(?:[^)"']++|"[^"]*+"|'[^']*+')*)"""
_CELLS = r""""[^"]*+"|'[^']*+'|[^\s,]++"""


@cache
def _plain_literal(capitals: str) -> tuple[str, str]:
    """Patterns for a signed name and for its arguments. `capitals` are those beyond A to Z that are in use."""
    reserved = "|".join(sorted(KEYWORDS | {"is"}))
    cell = rf"(?:[^\W\d_A-Z{capitals}]{NAME_TAIL}|-?{DECIMAL}|{_PLAIN_QUOTED})"
    name = rf"~?(?!(?:{reserved})\b)(?:[^\W\d_A-Z{capitals}]{NAME_TAIL}|[A-Z]\w*+)"
    return name, rf"(?:\((?>(?:\s*+{cell}\s*+(?:,(?!\s*\))|(?=\))))+)\))?"


def _capitals(text: str) -> str:
    return "" if text.isascii() else "".join(sorted(c for c in set(text) if c.isupper() and not c.isascii()))


def _term(cell: str) -> Term:
    first = cell[0]
    return cell[1:-1] if first in "\"'" else read_number(cell) if first in "-0123456789" else cell


def _column(cells: list[str]) -> Iterable[Term]:
    """The terms of one argument position. Columns of one kind, which most are, need no work for each cell."""
    joined = "\n".join(cells)
    if not re.search(r"\n[-0-9\"']", "\n" + joined):
        return cells
    if re.fullmatch(r"[-0-9\n]*", joined) and max(map(len, cells)) < 100:
        return map(int, cells)
    quote = joined[0]
    if quote in "\"'" and joined[-1] == quote and len(texts := joined[1:-1].split(f"{quote}\n{quote}")) == len(cells):
        return texts
    return map(cache(_term), cells)


def _literal(name: str, inside: str) -> Lit:
    return (name, *map(_term, re.findall(_CELLS, inside))) if inside else (name,)


def _literals(name: str, insides: list[str]) -> Iterable[Lit]:
    """Many literals with one name, from the text between their brackets."""
    joined = ",),".join(insides) + ",)"
    cells = re.findall(_CELLS, joined) if '"' in joined or "'" in joined else "".join(joined.split()).split(",")
    width = cells.index(")") + 1
    if "" in insides or len(cells) != width * len(insides) or cells[width - 1 :: width].count(")") != len(insides):
        return map(_literal, repeat(name), insides)
    return zip(repeat(name), *(_column(cells[n::width]) for n in range(width - 1)))


def query_reader() -> Callable[[str], Lit | None]:
    """A function that reads a plain literal in ASCII, and gives None for any other text."""
    name, arguments = _plain_literal("")
    plain = re.compile(rf"({name})({arguments})", re.ASCII).fullmatch

    def read(text: str) -> Lit | None:
        found = plain(text)
        return _literal(found[1], found[2][1:-1]) if found and text.isascii() else None

    return read


class Shelf:
    """The plain statements of a source, by the signed name in their heads. `others` are left for the parser."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.facts: dict[str, list[Run]] = {}
        self.rules: dict[str, list[Run]] = {}
        self.strict: dict[str, None] = {}
        """The names that head a strict rule."""
        self.others: list[Span] = []
        self._spans: dict[Run, dict[Lit, list[Span]]] = {}
        self._scan()

    def _scan(self) -> None:
        name, arguments = _plain_literal(_capitals(self.source.text))
        fact_end = r"\s*+(?:<-\s*+true\s*+)?\.(?![0-9])"
        body = rf"(?>(?:\s*+{name}{arguments}\s*+(?:,(?!\s*\.)|(?=\.)))+)"
        pattern = (
            rf"{GAP}(?:({name}){arguments}(?:{fact_end}(?>(?:{GAP}\1{arguments}{fact_end}){{0,255}})"
            rf"|\s*+(?:(-<|⤙)(?:\s*+true\s*+|{body})|(<-|←){body})\.)|({STATEMENT}))"
        )
        facts, rules, unchecked = self.facts, self.rules, 0
        for found in re.finditer(pattern, self.source.text):
            kind, end = found.lastindex, found.end()
            if kind == 4:
                if found[4]:
                    self.others.append(Span(self.source, found.start(4), end))
            else:
                (facts if kind == 1 else rules).setdefault(found[1], []).append((found.start(1), end))
                if kind == 3:
                    self.strict[found[1]] = None
            if end > unchecked:
                check_time()
                unchecked = end + 100_000

    @cached_property
    def _fact(self) -> re.Pattern[str]:
        return re.compile(rf"[^(.]++(?:\(({_INSIDE})\))?[^.]*+\.{GAP}")

    @cached_property
    def _word(self) -> re.Pattern[str]:
        return re.compile(rf"(~?\w{NAME_TAIL})(?:\(({_INSIDE})\))?|(<-|←)|-<")

    def read_facts(self, name: str) -> dict[Lit, None]:
        runs, text = self.facts[name], self.source.text
        if len(runs) == 1 and text.find("(", *runs[0]) < 0:
            return {(name,): None}
        rows: dict[Lit, None] = {}
        step = max(64, len(runs) // 64)
        for first in range(0, len(runs), step):
            check_time()
            insides = self._fact.findall("".join([text[start:end] for start, end in runs[first : first + step]]))
            rows.update(zip(_literals(name, insides), repeat(None)))
        return rows

    def read_rules(self, name: str) -> Iterator[Clause]:
        source = self.source
        for start, end in self.rules[name]:
            (_, inside, _), (_, _, strict), *words = self._word.findall(source.text, start, end)
            body = [_literal(word, inside) if inside else (word,) for word, inside, _ in words if word != "true"]
            yield Clause(_literal(name, inside), tuple(body), (), bool(strict), None, Span(source, start, end))

    def find_fact(self, literal: Lit) -> list[Span]:
        """Every place where the fact is written."""
        spans: list[Span] = []
        for run in self._runs_that_may_hold(literal):
            if run not in self._spans:
                places = self._spans.setdefault(run, {})
                for found in self._fact.finditer(self.source.text, *run):
                    dot = self.source.text.index(".", max(found.start(), found.end(1)))
                    span = Span(self.source, found.start(), dot + 1)
                    places.setdefault(_literal(literal[0], found[1]), []).append(span)
            spans += self._spans[run].get(literal, ())
        return spans

    def _runs_that_may_hold(self, literal: Lit) -> Sequence[Run]:
        runs, text = self.facts.get(literal[0], []), self.source.text
        clues = [str(term) for term in literal[1:] if type(term) is str or (type(term) is int and 0 < term < 1e18)]
        if len(runs) < 64 or not any(clues):
            return runs
        clue = re.compile(re.escape(max(clues, key=len)) + r"(?!\w)")
        likely, offset = [], runs[0][0]
        while found := clue.search(text, offset, runs[-1][1]):
            start, end = run = runs[bisect_right(runs, (found.start(), len(text))) - 1]
            if found.start() < end and all(text.find(other, start, end) >= 0 for other in clues):
                likely.append(run)
            offset = max(end, found.start() + 1)
        return likely
