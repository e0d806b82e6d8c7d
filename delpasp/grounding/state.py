"""What all the parts of one grounder share: the program, the log of reads, and the count of work done."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property
from itertools import chain

from delpasp.errors import LimitError
from delpasp.grounding.catalogue import catalogue_of
from delpasp.grounding.memo import Memo
from delpasp.grounding.reads import ReadLog
from delpasp.knowledge.facts import Goal
from delpasp.knowledge.predicate import Predicate
from delpasp.knowledge.program import Program
from delpasp.language.clauses import Clause
from delpasp.language.source import place_of
from delpasp.language.terms import Lit, Term
from delpasp.limits import MAX_COMPUTED, MAX_CONE, check_time

_WHOLE_TABLE_SHARE = 4
"""Sixteen literals for each fact cover a page of rules. A join that needs more is growing faster than the table."""


class GroundingState:
    def __init__(self, program: Program, universe: Callable[[], Collection[Term]], reads: ReadLog) -> None:
        self.program = program
        self.universe = universe
        self.reads = reads
        self.predicates: Memo[str, Predicate] = Memo(program.predicate)
        self.catalogue = catalogue_of(program)
        self.totals: dict[Goal, Collection[Lit]] = {}
        """The literals that hold, for each aggregate that has been asked about."""
        self.tabled = 0
        """How many goals have been given a table."""
        self.size = 0
        """The rules and answers found for the present query."""
        self.is_whole_table = False
        """A listing, or the check of Π, goes through every case, and may derive several literals for each fact."""
        self.runaways: dict[tuple[bool, Goal], LimitError] = {}
        """The goals of this query that were refused, strict or not, so that a second try stops at once."""
        self.next_census = MAX_COMPUTED
        """The size at which to look for a runaway rule next."""

    def start_counting(self, is_whole_table: bool = False) -> None:
        self.is_whole_table = is_whole_table
        self.size, self.next_census, self.runaways = 0, MAX_COMPUTED, {}

    @cached_property
    def allowance(self) -> int:
        """What each limit grows by for this program. Finding it reads the whole program, so it is left until needed."""
        predicates = list(self.program.predicates())
        return 4 * sum(len(one.ground) + sum(block.size for block in one.blocks) for one in predicates)

    def move_to(self, program: Program, names: Iterable[str]) -> None:
        self.program, self.predicates.compute = program, program.predicate
        for name in names:
            self.predicates.pop(name, None)

    def take_census(self, rule: Clause, strict: bool, unfinished: Mapping[Goal, Collection[Lit]]) -> None:
        """Count the different terms in the growing tables of the rule's recursion, if that has no bound."""
        from delpasp.grounding.runaways import unbounded_rule

        self.next_census = self.size + self.size // 4
        if found := unbounded_rule(self.program, rule.head[0]):
            maker, names = found
            goals = [goal for goal in unfinished if goal[0] in names]
            terms = len(set(chain.from_iterable(chain(goals, *map(unfinished.__getitem__, goals)))))
            if terms > MAX_COMPUTED and terms > (limit := MAX_COMPUTED + self.allowance):
                message = f"`{maker}` has computed more than {limit:,} different terms, and may never stop"
                error = LimitError(f"{message}; give it a bound, such as `N < 1000`", place_of(maker.span))
                self.runaways[strict, goals[0]] = error
                raise error

    def check(self, rule: Clause | None) -> None:
        """Look at the time, and at the size of the cone."""
        check_time()
        self.reads.trim()
        share = _WHOLE_TABLE_SHARE if self.is_whole_table else 1
        if self.size > MAX_CONE and self.size > (limit := MAX_CONE + share * self.allowance):
            where = f", most recently from `{rule}`" if rule else ""
            message = f"the query needs more than {limit:,} ground rules and answers{where}; narrow it"
            raise LimitError(message, place_of(rule.span) if rule else None)
