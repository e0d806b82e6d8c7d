"""Plain statements, which make up nearly all of a large program, and are read only when they are needed.

>>> plain = PlainStatements(Source("bird(tina). calm -< true. flies(X) -< bird(X). bird(rocky)."))
>>> list(plain.read_facts("bird")), plain.read_rules("calm"), len(plain.others)
([('bird', 'tina'), ('bird', 'rocky')], [calm -< true], 1)
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress, pairwise, repeat
from typing import Any, TypeVar

from delpasp.language import dates
from delpasp.language.bulk import patterns
from delpasp.language.bulk.heads import HeadIndex, note
from delpasp.language.bulk.literals import literal, literals
from delpasp.language.bulk.patterns import STRICT
from delpasp.language.bulk.scanning import Run, TextScan
from delpasp.language.clauses import Clause
from delpasp.language.source import Source, Span
from delpasp.language.terms import Lit, subterms
from delpasp.language.tokens import ESCAPES, NAME_TAIL
from delpasp.limits import check_time

T = TypeVar("T")

SEARCHES = 8
"""So many searches of the text for facts with one name take about half as long as reading them all."""
FEW_RUNS = 4
"""So little text is read as quickly as a pattern to search it is compiled. A search must also rule out all but
one in so many runs."""
_BATCH = 10_000
"""Facts become literals so many at a time: enough to share the work on a column, and few enough to take no memory."""
_BETWEEN_FACTS = r"\)\s*+(?:<-\s*+true\s*+|)\.\s*+[-~\w]++\("
_ASSUMED = rf"not(?=\s++(~?+\w{NAME_TAIL}))"
_NOT = ("not",)


class PlainStatements:
    """The runs of a source, by the signed names in their heads. `others` are the statements that are not plain."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._scan = scan = TextScan(source)
        self.features, self.others = scan.features, scan.others
        self.strict: dict[str, None] = {}
        """The names that head a strict rule."""
        self.assumed: set[str] = set()
        """At least the names that stand under `not`."""
        for run, heads in scan.runs.items():
            if not STRICT.isdisjoint(heads.arrows):
                names, arrows, _ = scan.heads(run)
                self.strict.update(zip(compress(names, map(STRICT.__contains__, arrows)), repeat(None)))
            if self.features.has_not and any(heads.arrows):
                self.assumed.update(re.findall(_ASSUMED, source.text[run[0] : run[1]]))
        self.facts, self.rules = HeadIndex(scan, of_rules=False), HeadIndex(scan, of_rules=True)
        self._spare_facts: dict[Run, dict[str, list[str]]] = {}
        self._spare_rules: dict[Run, dict[str, list[Clause]]] = {}
        """A run is read whole. What it holds for other names waits here until they are asked for."""
        self._searches: Counter[str] = Counter()
        self._homes: dict[str, dict[Lit, Sequence[Run]]] = {}
        self._spans: dict[tuple[Run, str], dict[Lit, list[Span]]] = {}

    def read_facts(self, name: str, runs: Iterable[Run] | None = None) -> dict[Lit, None]:
        rows: dict[Lit, None] = {}
        batch: list[str] = []
        for run in self.facts.runs(name) if runs is None else runs:
            batch += _take(self._spare_facts, run, name, self._facts_in)
            if len(batch) > _BATCH:
                rows.update(zip(literals(name, batch), repeat(None)))
                batch = []
        if len(batch) == 1:  # In a program without variables, most names have just one.
            rows[literal(name, batch[0])] = None
        else:
            rows.update(zip(literals(name, batch), repeat(None)))
        return rows

    def read_rules(self, name: str, runs: Iterable[Run] | None = None) -> list[Clause]:
        rules: list[Clause] = []
        for run in self.rules.runs(name) if runs is None else runs:
            rules += _take(self._spare_rules, run, name, self._rules_in)
        return rules

    def _facts_in(self, run: Run) -> dict[str, list[str]]:
        """The text of each fact's arguments, by its name."""
        text = self.source.text[run[0] : run[1]]
        names, arrows, _ = self._scan.heads(run)
        is_uniform = len(set(names)) == 1 and not any(arrows)
        if is_uniform and (found := _evenly_written(text)):
            return found
        parts = patterns.splitter(self.features).split(text)
        if is_uniform and all(parts[2::5]):
            return {parts[1]: parts[2::5]}
        found = {}
        for name, arguments, arrow in zip(parts[1::5], parts[2::5], parts[3::5], strict=True):
            if not arrow:
                found.setdefault(name, []).append(arguments or "")
        return found

    def _rules_in(self, run: Run) -> dict[str, list[Clause]]:
        source, features = self.source, self.features
        rules: dict[str, list[Clause]] = {}
        for found in patterns.splitter(features).finditer(source.text, *run):
            name, arguments, arrow, text = found.groups()
            if not arrow:
                continue
            if "(" in text:
                body = tuple([literal(*one) for one in patterns.condition(features).findall(text)])
            else:
                names = text.replace(",", " ").split()
                body = () if names[0] == "true" else tuple(zip(names))
            assumed: tuple[Lit, ...] = ()
            if features.has_not and _NOT in body:
                assumed = tuple([one for before, one in pairwise(body) if before == _NOT])
                body = tuple([one for before, one in pairwise(((), *body)) if _NOT not in (before, one)])
            span = tuple.__new__(Span, (source, found.start(1), found.end()))
            head = literal(name, arguments) if arguments else (name,)
            rules.setdefault(name, []).append(Clause(head, body, assumed, arrow in STRICT, None, span))
        return rules

    def find_fact(self, fact: Lit) -> list[Span]:
        """Every place where the fact is written."""
        spans: list[Span] = []
        for run in self._homes_of(fact):
            if (run, fact[0]) not in self._spans:
                places: dict[Lit, list[Span]] = {}
                for found in patterns.splitter(self.features).finditer(self.source.text, *run):
                    if found[1] == fact[0] and not found[3]:
                        span = Span(self.source, found.start(1), found.end())
                        places.setdefault(literal(found[1], found[2]), []).append(span)
                self._spans[run, fact[0]] = places
            spans += self._spans[run, fact[0]].get(fact, ())
        return spans

    def runs_that_may_hold(self, goal: tuple[Any, ...]) -> Sequence[Run]:
        """Those in which the text of the goal's known arguments stands. An unknown one is None."""
        text, runs = self.source.text, self.facts.runs(goal[0])
        for clue in sorted(_clues(goal), key=len, reverse=True):
            if len(runs) > 1:
                runs = [run for run in runs if text.find(clue, *run) >= 0]
            if len(runs) > 1:  # A search for c1 also finds c10, and a pattern is slower but can tell them apart.
                search = re.compile(re.escape(clue) + r"(?!\w)").search
                runs = [run for run in runs if search(text, *run)]
        return runs

    def _homes_of(self, fact: Lit) -> Iterable[Run]:
        name = fact[0]
        runs = self.facts.runs(name)
        if len(runs) < 2:
            return runs
        self._searches[name] += 1
        if self._searches[name] <= SEARCHES:
            return [run for run in self.runs_that_may_hold(fact) if fact in self.read_facts(name, [run])]
        if name not in self._homes:
            homes: dict[Lit, Sequence[Run]] = {}
            for run in runs:
                note(homes, list(self.read_facts(name, [run])), run)
            self._homes[name] = homes
        return self._homes[name].get(fact, ())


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
    """The arguments in a run of facts with one name, if the same text stands between each fact's and the next's.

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
    inner, _, tail = rest.rpartition(")")
    arguments = inner.split(between[0])
    is_complete = len(arguments) == text.count("(") or len(arguments) == text.count(".")
    return {name: arguments} if is_complete and tail.count(".") == 1 else None


def _clues(fact: Lit) -> Iterator[str]:
    """Pieces of text that stand in any plain spelling of the fact."""
    for term in subterms(fact[1:]):
        if term in ("true", "false") or (type(term) is str and dates.kind(term)):
            continue
        if type(term) is str and not any(special in term for special in ESCAPES.values()):
            yield term
        elif type(term) is int and abs(term) < 1e18:
            yield str(abs(term))
