"""The data and the thresholds that a rule or an argument rests on, as clauses of a sentence."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from delpasp.explain.citations import Citation, cite, cite_empty_cell
from delpasp.explain.phrasing import Phrasing
from delpasp.explain.probes import MAX_ROWS, Probe
from delpasp.explain.wording import counted, listed
from delpasp.language.aggregates import Aggregate
from delpasp.language.clauses import Argument, Clause
from delpasp.language.operators import AGGREGATES, BUILT_INS, COMPUTED, EQUAL, IS
from delpasp.language.spelling import Literal
from delpasp.language.terms import Lit, is_ground, match, opened, subterms, variables

_MOST = 5
"""A sentence of more clauses than this is too hard to read. The proof has the others."""
_WEIGHED = 50
"""They are chosen from about so many, the nearest to the claim, as a derivation can have thousands."""
_MOST_COUNTED = 3
"""So many of an aggregate's facts are named one by one."""


@dataclass
class Mentions:
    """What a reason has cited."""

    facts: dict[Citation, str] = field(default_factory=dict)
    """With each in words."""
    rules: dict[Citation, None] = field(default_factory=dict)
    comparisons: dict[Literal, bool] = field(default_factory=dict)
    """Built-ins and aggregates, and whether each holds."""
    missing: list[Literal] = field(default_factory=list)
    """Literals of which no instance has an argument."""


@dataclass
class _Remark:
    """One clause, which a comparison of its last value may go on from."""

    words: str
    literals: list[Lit]
    sequel: str = ""
    is_telling: bool = False
    """Whether it has a threshold, or a value that one is about."""
    is_deciding: bool = False
    """Whether it has a test of what the remarks before it work out. Those may be left out, and it may not."""


def _tests_of_results(own: Sequence[Lit], derived: Sequence[Lit]) -> list[Lit]:
    """Tests of a value that another rule works out. They are said after it: "the sum is 12, which is above 10"."""
    given = {term for one in own if one[0] not in BUILT_INS for term in one[1:]}
    results = {term for one in derived for term in one[1:]} - given
    tests = [one for one in own if one[0] in BUILT_INS]
    return tests if any(not results.isdisjoint(subterms(one[1:])) for one in tests) else []


class Teller:
    """Puts conditions into words, and records them in `mentions`. It says no fact twice."""

    def __init__(self, probe: Probe) -> None:
        self.probe, self.words, self.mentions = probe, Phrasing(probe.program), Mentions()
        self._said: set[Lit] = set()
        self._source = ""

    def rule(self, rule: Clause) -> str:
        """Record a rule. Gives its citation and its expert in brackets, if it has either."""
        citation = cite(self.probe.program, rule)
        self.mentions.rules[citation] = None
        return f" ({citation.authority})" if citation.authority else ""

    def absence(self, literal: Lit) -> str:
        self.mentions.missing.append(Literal(literal))
        words, gap = self.words.absence(literal), cite_empty_cell(self.probe.program, opened(literal))
        return f"{words} ({gap})" if gap else words

    def grounds(self, argument: Argument, with_absences: bool = True) -> str:
        """The facts and comparisons at the bottom of an argument, and then what it rightly assumes to be absent."""
        steps = {step.head: step for step in self.probe.dispute.derivation(argument) or ()}
        remarks: list[_Remark] = []
        assumed: list[Lit] = []
        pending: list[Lit] = [argument.claim]
        done: set[Lit] = set()
        is_short = sum(1 + len(step.body) for step in steps.values()) < _WEIGHED
        while pending and len(remarks) < _WEIGHED:
            literal = pending.pop()
            if literal[0] in BUILT_INS:
                if literal[0] != EQUAL:
                    self._test(literal, remarks, holds=True).is_deciding |= literal[0] != IS
                continue
            step = steps[literal]
            if step.head in done:
                continue
            done.add(step.head)
            derived = [one for one in step.body if one in steps and not steps[one].is_fact]
            own = [step.head] if step.is_fact else self._telling(step, derived)
            later = _tests_of_results(own, derived) if is_short else []
            self._remark_on([one for one in own if one not in later], remarks)
            if not step.is_fact and len(done) <= _WEIGHED:
                self.rule(step)
            if not (step.strict or step.body or step.assumed):
                remarks.append(_Remark(self.words.presumption(step.head), []))
            assumed += step.assumed if with_absences else ()
            pending += reversed([*derived, *later])
        absent = [one for one in dict.fromkeys(assumed) if not self.probe.holds(opened(one))]
        facts = [head for head, step in steps.items() if step.is_fact and head[0] not in COMPUTED]
        return self._joined(remarks, facts, [self.absence(one) for one in absent[: 1 if remarks else _MOST]])

    def _telling(self, rule: Clause, derived: Sequence[Lit]) -> list[Lit]:
        """Its own facts and tests. Beside a test, one such as `booked(C, _)` only says which cases there are."""
        own = [one for one in rule.body if one not in derived]
        if not any(one[0] in COMPUTED for one in own):
            return own
        source = next(iter(self.probe.program.sources(rule)), rule)
        uses = Counter(var for one in source.literals for var in variables(one))
        given = set(variables(source.head))
        loose = [one for one in source.body if {uses[var] for var in variables(one) if var not in given} == {1}]
        idle = [one for one in loose if one[0] not in COMPUTED and not any(map(is_ground, one[1:]))]
        return [one for one in own if not any(match(pattern, one, {}) for pattern in idle)]

    def conditions(self, conditions: Sequence[Lit], failed: Lit | None = None) -> str:
        """Some conditions that hold, and then perhaps a built-in that does not."""
        remarks: list[_Remark] = []
        self._remark_on(conditions, remarks)
        if failed:
            self._test(failed, remarks, holds=False)
        return self._joined(remarks, [one for one in conditions if one[0] not in COMPUTED])

    def _remark_on(self, conditions: Sequence[Lit], remarks: list[_Remark]) -> None:
        for condition in sorted(conditions, key=lambda one: (one[0] in COMPUTED, one[0] not in AGGREGATES)):
            if condition[0] in AGGREGATES:
                self._aggregate(condition, remarks)
            elif condition[0] not in COMPUTED:
                self._fact(condition, remarks)
            elif condition[0] != EQUAL:
                self._test(condition, remarks, holds=True)

    def _fact(self, literal: Lit, remarks: list[_Remark]) -> None:
        if literal not in self._said and all(literal not in one.literals for one in remarks[-_WEIGHED:]):
            remarks.append(_Remark(self.words.condition(literal), [literal]))

    def _test(self, literal: Lit, remarks: list[_Remark], holds: bool) -> _Remark:
        subject, predicate = self.words.test(literal, holds)
        self.mentions.comparisons[Literal(literal)] = holds
        recent = remarks[: -_WEIGHED - 1 : -1]
        last = next((one for one in recent if (one.sequel or one.words).endswith(f" {subject}")), None)
        again = next((one for one in recent if one.sequel and one.words.endswith(f" {subject}")), None)
        if again and " which " not in again.sequel[2:].removeprefix("which"):
            again.sequel += f" and {predicate.removeprefix('is ')}"
            last = again
        elif last:
            last.sequel += f", which {predicate}"
        else:
            cells = ((one, n) for remark in recent[:_MOST] for one in remark.literals for n in range(2, len(one)))
            noun = next((self.words.heading(one, n) for one, n in cells if one[n] == literal[1]), None)
            words = f"the {noun} is {subject}, which {predicate}" if noun else f"{subject} {predicate}"
            remarks.append(last := _Remark(words, [], is_telling=True))
        values = set(subterms(literal[1:]))
        for remark in recent:
            remark.is_telling |= any(not values.isdisjoint(one[1:]) for one in remark.literals)
        return last

    def _aggregate(self, literal: Lit, remarks: list[_Remark]) -> None:
        aggregate, rows = Aggregate.of(literal), self.probe.counted(literal)
        self.mentions.comparisons[Literal(literal)] = True
        noun, result = AGGREGATES[aggregate.name].removesuffix(" of"), self.words.value(aggregate.result)
        total = f"{noun} is {result}"
        patterns = [one for one in aggregate.conditions if one[0] not in COMPUTED]
        if not rows and len(aggregate.conditions) == len(patterns) == 1 and not aggregate.absent:
            words = f"{self.absence(patterns[0])}, so {total}"
        elif not rows:
            words = f"nothing meets the conditions {listed(map(Literal, aggregate.conditions))}, so {total}"
        elif len(rows) <= _MOST_COUNTED:
            words = f"{listed(self._sourced(self.words.condition(row), row) for row in rows)}, so {total}"
        else:
            many = f"more than {MAX_ROWS} facts" if len(rows) > MAX_ROWS else counted(len(rows), "fact")
            extent = "of facts" if aggregate.result == len(rows) and noun.endswith("number") else f"over {many}"
            words = f"{noun} {extent}, such as {self._sourced(self.words.condition(rows[0]), rows[0])}, is {result}"
            for row in rows[1:MAX_ROWS]:
                self._cite(row)
        remarks.append(_Remark(words, [], is_telling=True))

    def _cite(self, literal: Lit) -> Citation | None:
        """Record a fact. A literal that rules derive is none."""
        if not self.probe.program.predicate(literal[0]).has(literal):
            return None
        citation = cite(self.probe.program, Clause(Literal(literal)))
        self.mentions.facts[citation] = self.words.condition(literal)
        return citation

    def _sourced(self, words: str, literal: Lit) -> str:
        """The words, with the row or the expert that they come from, unless that was the last one to be named."""
        self._said.add(literal)
        citation = self._cite(literal)
        source = citation and (citation.short_source if citation.is_row else citation.origin)
        if not source or source == self._source:
            return words
        self._source = source
        return f"{words} ({source})"

    def _joined(self, remarks: list[_Remark], facts: Sequence[Lit], absences: Sequence[str] = ()) -> str:
        kept = set(
            sorted(range(len(remarks)), key=lambda n: (not remarks[n].is_deciding, not remarks[n].is_telling))[:_MOST]
        )
        clauses = [
            (self._sourced(one.words, one.literals[0]) if one.literals else one.words) + one.sequel
            for one in map(remarks.__getitem__, sorted(kept))
        ]
        if len(kept) < len(remarks):
            rest = sum(one not in self._said for one in facts)
            clauses.append(counted(rest, "more fact") if rest else "other conditions hold")
        clauses += absences
        if len(clauses) < 2:
            return "".join(clauses)
        has_commas = any(", which " in one or ", so " in one for one in clauses[:-1])
        comma = "; " if has_commas and len(clauses) > 2 else ", "
        return f"{comma.join(clauses[:-1])}{comma if has_commas or len(clauses) > 2 else ' '}and {clauses[-1]}"
