"""The counts of a table of decisions. What an author must look at comes first."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from delpasp.engine.dispute import Answer
from delpasp.errors import DelpError, printable

_ERRORS_SHOWN = 5
"""An error names its values, so each case may have its own. The table has them all."""


class Group(NamedTuple):
    """The cases that have one answer and one reason."""

    answer: str
    reason: str
    cases: int
    example: str
    advice: str
    """If the answer turns on a tie, the priority that would settle it."""
    before: str
    """In a diff, the answer under the old policy."""
    failure: type[DelpError] | None

    @property
    def heading(self) -> str:
        return f"{self.before} -> {self.answer}" if self.before else self.answer


class Summary(str):
    """The text, which also has the figures. `counts` is by answer, or in a diff by `before -> after`."""

    groups: Sequence[Group]
    counts: dict[str, int]
    cases: int
    """How many were decided. In a diff, that includes those whose answers are the same."""
    _compared: int | None

    def __new__(cls, groups: Sequence[Group], compared: int | None = None) -> Summary:
        counts: Counter[str] = Counter()
        for group in groups:
            counts[group.heading] += group.cases
        summary = super().__new__(cls, "\n".join(_lines(groups, counts, compared)))
        summary.groups, summary.counts, summary._compared = groups, dict(counts.most_common()), compared
        summary.cases = counts.total() if compared is None else compared
        return summary

    def __reduce__(self) -> tuple[type[Summary], tuple[Sequence[Group], int | None]]:
        return Summary, (self.groups, self._compared)

    __repr__ = str.__str__


def _cases(count: int) -> str:
    return f"{count:,} case{'s' * (count != 1)}"


def _lines(groups: Sequence[Group], counts: Counter[str], compared: int | None) -> Iterator[str]:
    total = sum(counts.values())
    opening = _cases(total) if compared is None else f"{total:,} of {_cases(compared)} differ{'s' * (total == 1)}"
    yield opening + ": " * bool(counts) + ", ".join(f"{count:,} {heading}" for heading, count in counts.most_common())
    ties = [group for group in groups if group.advice]
    errors = [group for group in groups if group.failure]
    sections = {
        "Left undecided by a tie": [group for group in ties if group.answer == Answer.UNDECIDED],
        "Decided only because a tie blocks an exception": [one for one in ties if one.answer != Answer.UNDECIDED],
        "Failed": errors[:_ERRORS_SHOWN],
        "The others" if ties or errors else "By reason": [one for one in groups if not (one.advice or one.failure)],
    }
    width = max((len(f"{group.cases:,}") for group in groups), default=0)
    order = list(dict(counts.most_common()))
    for title, some in sections.items():
        if some:
            yield f"\n{title}:"
        for group in sorted(some, key=lambda group: order.index(group.heading)):
            yield printable(f"  {group.cases:>{width},}  {group.heading}: {group.reason}  (such as {group.example})")
            if group.advice:
                yield printable(f"  {'':{width}}  {group.advice}")
        if title == "Failed" and (rest := sum(group.cases for group in errors[_ERRORS_SHOWN:])):
            yield f"  {rest:>{width},}  more, whose rows say why"
