"""Plain statements, which make up nearly all of a large program, checked in bulk and read only when they are needed.

The text is cut into *runs* of neighbouring plain statements. One pass checks them and notes the names in their heads,
with no Python for each statement.

>>> shelf = Shelf(Source("bird(tina). calm -< true. flies(X) -< bird(X). bird(rocky)."))
>>> list(shelf.read_facts("bird")), shelf.read_rules("calm"), len(shelf.others)
([('bird', 'tina'), ('bird', 'rocky')], [calm -< true], 1)
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress, pairwise, repeat
from operator import not_
from typing import TypeVar

from delpasp.language import plain
from delpasp.language.clauses import Clause
from delpasp.language.columns import literal, literals
from delpasp.language.source import Source, Span
from delpasp.language.terms import Lit, subterms
from delpasp.language.tokens import ESCAPES, NAME_TAIL, STATEMENT
from delpasp.limits import check_time

T = TypeVar("T")
Run = tuple[int, int]
"""The offsets at which some neighbouring plain statements start and end."""

RUN_LENGTH = 8192
"""The most characters in a run. A longer statement is left for the parser."""
_BATCH = 10_000
_PATIENCE = 100
"""After so many heads with compound terms, larger patterns that take them in are worth compiling."""
_SEARCHES = 8
"""After so many searches of the text for facts with one name, an index of them is worth building."""
_NESTED_HEAD = r"[^()\[]*+\([^()\[]*+[(\[]"
_BETWEEN_FACTS = r"\)\s*+(?:<-\s*+true\s*+|)\.\s*+[-~\w]++\("
_ASSUMED = rf"not(?=\s++(~?+\w{NAME_TAIL}))"
_NOT = ("not",)
_STRICT = frozenset({"<-", "←"})


def query_reader() -> Callable[[str], Lit | None]:
    """A function that reads a plain literal in ASCII without quotes, and gives None for any other text."""
    fullmatch = plain.query(plain.Features()).fullmatch

    def read(text: str) -> Lit | None:
        found = fullmatch(text)
        return literal(found[1], found[2][1:-1]) if found else None

    return read


class Shelf:
    """The runs of a source, by the signed names in their heads. `others` are left for the parser."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._features = plain.Features.of(source.text)
        if not self._scan():
            self._features = self._features._replace(depth=plain.DEEPEST)
            self._scan()
        self._spare_facts: dict[Run, dict[str, list[str]]] = {}
        self._spare_rules: dict[Run, dict[str, list[Clause]]] = {}
        """A run is read whole. What it holds for other names waits here until they are asked for."""
        self._searches: Counter[str] = Counter()
        self._homes: dict[str, dict[Lit, Sequence[Run]]] = {}
        self._spans: dict[tuple[Run, str], dict[Lit, list[Span]]] = {}

    def _scan(self) -> bool:
        """Sort all the statements, unless it turns out that deeper patterns are needed."""
        self.facts: dict[str, Sequence[Run]] = {}
        self.rules: dict[str, Sequence[Run]] = {}
        self.strict: dict[str, None] = {}
        """The names that head a strict rule."""
        self.assumed: set[str] = set()
        """At least the names that stand under `not`."""
        self.others: list[Span] = []
        self._uniform: set[Run] = set()
        """The runs of facts that all have one name, and after the first all have arguments."""
        text, features = self.source.text, self._features
        next_statement, split = re.compile(STATEMENT).match, plain.checker(features).split
        end = nested = 0
        while (statement := next_statement(text, end)) and statement[1]:
            check_time()
            start = statement.start(1)
            window = text[start : start + RUN_LENGTH]
            parts = split(window)
            rest = parts[-2] or ""
            end = start + len(window) - len(rest)
            if end > start:
                last = -5 if rest else None
                self._shelve((start, end), parts[1:last:4], parts[2:last:4])
                continue
            end = statement.end()
            self.others.append(Span(self.source, start, end))
            if features.is_long and not features.depth and re.match(_NESTED_HEAD, statement[1]):
                nested += 1
                if nested == _PATIENCE:
                    return False
        return True

    def _shelve(self, run: Run, names: list[str], arrows: list[str | None]) -> None:
        if not any(arrows):
            _file(self.facts, names, run)
            if len(names) == 1:
                self._uniform.add(run)
            return
        _file(self.rules, list(compress(names, arrows)), run)
        _file(self.facts, list(compress(names, map(not_, arrows))), run)
        if self._features.has_not:
            self.assumed.update(re.findall(_ASSUMED, self.source.text[run[0] : run[1]]))
        if not _STRICT.isdisjoint(arrows):
            self.strict.update(zip(compress(names, map(_STRICT.__contains__, arrows)), repeat(None)))

    def read_facts(self, name: str) -> dict[Lit, None]:
        rows: dict[Lit, None] = {}
        batch: list[str] = []
        for run in self.facts[name]:
            batch += _take(self._spare_facts, run, name, self._facts_in)
            if len(batch) > _BATCH:
                rows.update(zip(literals(name, batch), repeat(None)))
                batch = []
        rows.update(zip(literals(name, batch), repeat(None)))
        return rows

    def read_rules(self, name: str) -> list[Clause]:
        rules: list[Clause] = []
        for run in self.rules[name]:
            rules += _take(self._spare_rules, run, name, self._rules_in)
        return rules

    def _facts_in(self, run: Run) -> dict[str, list[str]]:
        """The text of each fact's arguments, by its name."""
        text = self.source.text[run[0] : run[1]]
        if run in self._uniform and (found := _evenly_written(text)):
            return found
        parts = plain.splitter(self._features).split(text)
        if run in self._uniform and parts[2]:
            return {parts[1]: parts[2::5]}
        found = {}
        for name, arguments, arrow in zip(parts[1::5], parts[2::5], parts[3::5], strict=True):
            if not arrow:
                found.setdefault(name, []).append(arguments or "")
        return found

    def _rules_in(self, run: Run) -> dict[str, list[Clause]]:
        source, features = self.source, self._features
        rules: dict[str, list[Clause]] = {}
        for found in plain.splitter(features).finditer(source.text, *run):
            name, arguments, arrow, text = found.groups()
            if not arrow:
                continue
            if "(" in text:
                body = tuple([literal(*one) for one in plain.condition(features).findall(text)])
            else:
                names = text.replace(",", " ").split()
                body = () if names[0] == "true" else tuple(zip(names))
            assumed: tuple[Lit, ...] = ()
            if features.has_not and _NOT in body:
                assumed = tuple([one for before, one in pairwise(body) if before == _NOT])
                body = tuple([one for before, one in pairwise(((), *body)) if _NOT not in (before, one)])
            span = tuple.__new__(Span, (source, found.start(1), found.end()))
            head = literal(name, arguments) if arguments else (name,)
            rules.setdefault(name, []).append(Clause(head, body, assumed, arrow in _STRICT, None, span))
        return rules

    def find_fact(self, fact: Lit) -> list[Span]:
        """Every place where the fact is written."""
        spans: list[Span] = []
        for run in self._runs_that_may_hold(fact):
            if (run, fact[0]) not in self._spans:
                places: dict[Lit, list[Span]] = {}
                for found in plain.splitter(self._features).finditer(self.source.text, *run):
                    if found[1] == fact[0] and not found[3]:
                        span = Span(self.source, found.start(1), found.end())
                        places.setdefault(literal(found[1], found[2]), []).append(span)
                self._spans[run, fact[0]] = places
            spans += self._spans[run, fact[0]].get(fact, ())
        return spans

    def _runs_that_may_hold(self, fact: Lit) -> Iterable[Run]:
        name = fact[0]
        runs = self.facts.get(name, ())
        if len(runs) < 2:
            return runs
        self._searches[name] += 1
        if self._searches[name] <= _SEARCHES:
            text, clues = self.source.text, list(_clues(fact))
            likely = [run for run in runs if all(text.find(clue, *run) >= 0 for clue in clues)]
            return [run for run in likely if fact in self._read_run(run, name)]
        if name not in self._homes:
            homes: dict[Lit, Sequence[Run]] = {}
            for run in runs:
                _file(homes, self._read_run(run, name), run)
            self._homes[name] = homes
        return self._homes[name].get(fact, ())

    def _read_run(self, run: Run, name: str) -> list[Lit]:
        return list(literals(name, _take(self._spare_facts, run, name, self._facts_in)))


def _file(index: dict[T, Sequence[Run]], keys: list[T], run: Run) -> None:
    """Note that the run holds the keys. Those that are new share one tuple, and only the others get a list."""
    alone, size = (run,), len(index)
    known = list(map(index.setdefault, keys, repeat(alone)))
    if len(index) < size + len(keys):
        for key, runs in dict(zip(keys, known, strict=True)).items():
            if isinstance(runs, list):
                runs.append(run)
            elif runs is not alone:
                index[key] = [*runs, run]


def _take(
    spare: dict[Run, dict[str, list[T]]], run: Run, name: str, read: Callable[[Run], dict[str, list[T]]]
) -> list[T]:
    """What a run holds for one name."""
    found = spare[run].pop(name, None) if run in spare else None
    if found is None:
        check_time()
        everything = read(run)
        found, spare[run] = everything.pop(name), everything
    return found


def _evenly_written(text: str) -> dict[str, list[str]] | None:
    """The arguments in a uniform run, if the same text stands between each fact's and the next's.

    Quoted text never spans lines, so nothing that holds a line break and no quote can stand inside it.
    """
    if "/*" in text:
        return None
    if has_comments := "%" in text:
        text = re.sub(r"%[^\r\n]*+", "", text)
    name, _, rest = text.partition("(")
    between = re.search(_BETWEEN_FACTS, rest)
    if not between or "." in name or (('"' in text or "'" in text) and (has_comments or "\n" not in between[0])):
        return None
    arguments = rest[: rest.rfind(")")].split(between[0])
    is_complete = len(arguments) == text.count("(") or len(arguments) == text.count(".")
    return {name: arguments} if is_complete else None


def _clues(fact: Lit) -> Iterator[str]:
    """Pieces of text that stand in any plain spelling of the fact."""
    for term in subterms(fact[1:]):
        if term in ("true", "false") or (type(term) is str and term[:1].isdigit()):
            continue
        if type(term) is str and not any(special in term for special in ESCAPES.values()):
            yield term
        elif type(term) is int and abs(term) < 1e18:
            yield str(abs(term))
