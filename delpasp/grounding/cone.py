"""The cone: the ground literals and rules that queries have needed so far, numbered, and grown on demand.

A literal's number and its complement's differ in the last bit, so `n ^ 1` is the complement of `n`.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import filterfalse
from typing import Any

from delpasp import stats
from delpasp.grounding.catalogue import LONG_BODY
from delpasp.grounding.chaining import derive
from delpasp.grounding.grounder import Grounder
from delpasp.grounding.memo import Memo
from delpasp.grounding.sinks import Instance
from delpasp.language.clauses import Clause
from delpasp.language.operators import COMPUTED
from delpasp.language.spelling import Literal
from delpasp.language.terms import Lit, complement, denies, has_locals

MANY_RULES = 16
"""Looking through fewer rules for a literal is quicker than indexing them."""
_SHORT_BODY = 3
"""A longer body is first looked up as a whole, which is quicker if all its literals have numbers already."""
_SEARCHED = 4
"""Looking up so many available literals in that index costs as much as testing one rule."""


class Cone:
    """Lists indexed by the number of a literal or a rule, and memos that ask the grounder for what they lack."""

    def __init__(self, grounder: Grounder) -> None:
        self.grounder = grounder
        self.literals: list[Lit] = []
        self.head: list[int] = []
        self.body: list[tuple[int, ...]] = []
        self.assumptions: list[tuple[int, ...]] = []
        """What a rule has under `not`, as it is written. With a local variable, that is no literal to argue for."""
        self.assumed: Memo[int, Sequence[int]] = Memo(self._assumed)
        """The literals that a rule takes to be absent. For `not owes(jon, _)`, they are the derivable instances."""
        self.strict: list[bool] = []
        self.sources: list[list[Clause]] = []
        """The clauses of which a rule is an instance."""
        self.is_strict_truth: Memo[int, bool] = Memo(self._is_strict_truth)
        """Whether Π, the facts and strict rules, derives a literal without any defeasible rule."""
        self.needs: Memo[int, list[int]] = Memo(self._needs)
        """A rule's body, less the strict truths."""
        self.rules: Memo[int, list[int]] = Memo(self._rules)
        """The rules for a literal."""
        self.uses: Memo[int, list[int]] = Memo(self._uses)
        """The strict rules that lead from a literal towards a possible conflict."""
        self.proving: Memo[tuple[int, bool], list[int]] = Memo(lambda key: self._proving(*key))
        """For a strict truth, the strict rules that give it from others: all of them, or only those to try first."""
        self._literal_numbers: dict[Lit, int] = {}
        self._rule_numbers: dict[tuple[object, ...], int] = {}
        self._deniers: Memo[int, list[int]] = Memo(lambda a: list(map(self.number, grounder.deniers(self.literals[a]))))
        self._with_locals: dict[int, Instance] = {}
        """The rules with local variables under `not`, whose names for them the shared numbers do not keep."""
        self._by_need = Memo(self._index_by_need)
        self._long: dict[int, tuple[int, Instance]] = {}
        """Long instances by their ids, since each is met again from every one of its conditions."""
        self._note, self._predicates = grounder.reads.note, grounder.predicates
        self._feeds = grounder.program.outline.feeds

    def number(self, literal: Lit) -> int:
        self._note(literal)
        number = self._literal_numbers.get(literal)
        if number is None:
            other = complement(literal)
            self._note(other)
            number = self._literal_numbers[literal] = len(self.literals)
            self._literal_numbers[other] = number + 1
            self.literals += literal, other
        return number

    def _identify(self, instance: Instance) -> tuple[tuple[object, ...], int, tuple[int, ...], tuple[int, ...]]:
        """What makes a ground rule the rule that it is, and then its head, body and assumptions."""
        head_literal, body_literals, assumed_literals, source = instance
        head = self.number(head_literal)
        known: Any = tuple(map(self._literal_numbers.get, body_literals)) if len(body_literals) > _SHORT_BODY else ()
        if known and None not in known:
            self.grounder.reads.note_all(body_literals)
            body: tuple[int, ...] = known
        else:
            body = tuple(map(self.number, body_literals))
        assumed = tuple(dict.fromkeys(map(self.number, assumed_literals))) if assumed_literals else ()
        parts = frozenset(body) if len(body) > 1 else body
        if len(parts) < len(body):
            return self._identify((head_literal, tuple(dict.fromkeys(body_literals)), assumed_literals, source))
        key = source.strict, head, parts, frozenset(assumed) if assumed else None
        return key, head, body, assumed

    def rule_number(self, instance: Instance) -> int:
        is_long = len(instance[1]) > LONG_BODY
        if is_long and id(instance) in self._long:
            self._note(instance[0])
            return self._long[id(instance)][0]
        key, head, body, assumed = self._identify(instance)
        source = instance[3]
        rule = self._rule_numbers.setdefault(key, len(self.head))
        if rule == len(self.head):
            self.head.append(head)
            self.body.append(body)
            self.assumptions.append(assumed)
            if assumed and any(map(has_locals, instance[2])):
                self._with_locals[rule] = instance
            else:
                self.assumed[rule] = assumed
            self.strict.append(source.strict)
            self.sources.append([source])
        elif id(source) not in map(id, self.sources[rule]):
            self.sources[rule].append(source)
        if is_long:
            self._long[id(instance)] = rule, instance
        return rule

    def numbered(self, instances: Sequence[Instance]) -> list[int]:
        if not instances:
            return []
        if len(self.head) % 64 == 0 or len(instances) > 8:
            self.grounder.state.check(instances[0][3])
        stats.counts["ground rules"] += len(instances)
        if len(instances) == 1:
            return [self.rule_number(instances[0])]
        return list(dict.fromkeys(map(self.rule_number, instances)))

    def _is_strict_truth(self, literal: int) -> bool:
        written = self.literals[literal]
        predicate = self._predicates[written[0]]
        may_hold = predicate.blocks or predicate.has_strict_rules or predicate.function or written[0] in COMPUTED
        return self.grounder.is_strict_truth(written) if may_hold else False

    def _needs(self, rule: int) -> list[int]:
        return list(filterfalse(self.is_strict_truth.__getitem__, self.body[rule]))

    def has_rules(self, literal: int) -> bool:
        """Whether its predicate has any, which is known without grounding them."""
        return self._predicates[self.literals[literal][0]].has_rules

    def _rules(self, literal: int) -> list[int]:
        written = self.literals[literal]
        return self.numbered(self.grounder.instances(written)) if self._predicates[written[0]].has_rules else []

    def _proving(self, literal: int, is_all: bool) -> list[int]:
        grounder, head = self.grounder, self.literals[literal]
        found = self.numbered(grounder.instances(head, strict=True) if is_all else grounder.proving_instances(head))
        return [rule for rule in found if self.strict[rule] and not self.needs[rule]]

    def _assumed(self, rule: int) -> list[int]:
        return list(dict.fromkeys(literal for one in self.assumptions[rule] for literal in self._deniers[one]))

    def assuming_none(self, rules: Sequence[int], test: Callable[[int], bool]) -> Sequence[int]:
        """Those of the rules that take no literal which passes the test to be absent."""
        kept = []
        for rule in rules:
            if not (self.assumptions[rule] and any(map(test, self.assumed[rule]))):
                kept.append(rule)
        return kept

    def denies(self, literal: int, rule: int) -> bool:
        """Whether a rule takes the literal to be absent. Unlike `assumed`, this knows literals from other programs."""
        return any(denies(self.literals[literal], self.literals[one]) for one in self.assumptions[rule])

    def _uses(self, literal: int) -> list[int]:
        if self.literals[literal][0] not in self._feeds:
            return []
        found = self.numbered(self.grounder.uses(self.literals[literal]))
        return [rule for rule in found if not self.is_strict_truth[self.head[rule]]]

    def rules_given(self, literal: int, available: Collection[int]) -> list[int]:
        """The rules for a literal, perhaps less strict ones that need what is neither available nor given by Π's rules.

        So an argument's few literals find their own among hundreds of strict rules, without going through them all.
        """
        rules = self.rules[literal]
        if len(rules) <= MANY_RULES or len(available) > _SEARCHED * len(rules):
            return rules
        by_need = self._by_need[literal]
        return [rules[n] for n in sorted([n for need in (None, *available) for n in by_need.get(need, ())])]

    def _index_by_need(self, literal: int) -> dict[int | None, list[int]]:
        """The positions of a literal's rules. A strict one is under a need that no strict rule gives, if any."""
        index: dict[int | None, list[int]] = {}
        predicates, literals = self.grounder.predicates, self.literals
        for n, rule in enumerate(self.rules[literal]):
            for need in self.needs[rule] if self.strict[rule] else ():
                if not predicates[literals[need][0]].has_strict_rules:
                    index.setdefault(need, []).append(n)
                    break
            else:
                index.setdefault(None, []).append(n)
        return index

    def find(self, clause: Clause) -> int | None:
        """The number of a ground rule, if it is one of those for its head."""
        rules = self.rules[self.number(clause.head)]
        rule = self._rule_numbers.get(self._identify((clause.head, clause.body, clause.assumed, clause))[0])
        return rule if rule in rules else None

    def floor(self, literal: int) -> int | None:
        """For a literal in a large graph, at least how deep its derivations are, counting defeasible rules."""
        trails = self.grounder.trails
        return trails.floor(self.literals[literal]) if trails else None

    def literal(self, number: int) -> Literal:
        return Literal(self.literals[number])

    def clause(self, rule: int) -> Clause:
        """A rule as users see it, with the label and the place of its first source."""
        source = self.sources[rule][0]
        if written := self._with_locals.get(rule):
            body, assumed = (tuple(map(Literal, dict.fromkeys(part))) for part in written[1:3])
        else:
            body, assumed = tuple(map(self.literal, self.body[rule])), tuple(map(self.literal, self.assumptions[rule]))
        return Clause(self.literal(self.head[rule]), body, assumed, source.strict, source.label, source.span)

    def backward(
        self, goals: Iterable[int], rules_for: Callable[[int], Iterable[int]], full: bool = False
    ) -> list[int]:
        """The rules that lead to the goals, nearest first. The walk stops at strict truths, unless it is `full`."""
        bodies = self.body if full else self.needs
        pending = list(dict.fromkeys(goals))
        seen = set(pending)
        found = []
        for literal in pending:
            for rule in rules_for(literal):
                found.append(rule)
                for part in bodies[rule]:
                    if part not in seen:
                        seen.add(part)
                        pending.append(part)
        return found

    def forward(
        self,
        start: Iterable[tuple[int, int]],
        reached: dict[int, int],
        holds: Callable[[int], bool] | None = None,
        uses: Callable[[int], Iterable[int]] | None = None,
    ) -> Iterator[int]:
        """Walk forwards over the strict rules that could lead to a conflict, breadth first, from (literal, rule) pairs.

        Each new literal is entered in `reached` with the rule that gave it, and then yielded. A rule is followed if
        all that it needs `holds`, which by default means that it has been reached.
        """
        holds, uses = holds or reached.__contains__, uses or self.uses.__getitem__
        pending = list(start)
        for literal, reason in pending:
            if literal not in reached:
                reached[literal] = reason
                yield literal
                for rule in uses(literal):
                    if all(map(holds, self.needs[rule])):
                        pending.append((self.head[rule], rule))

    def consequences(self, rules: Iterable[int], holds: Callable[[int], bool] | None = None) -> list[int]:
        """The strict rules that `forward` follows from the heads of some rules."""
        reached: dict[int, int] = {}
        literals = list(self.forward([(self.head[rule], rule) for rule in rules], reached, holds))
        holds = holds or reached.__contains__
        followed = (rule for one in literals for rule in self.uses[one] if all(map(holds, self.needs[rule])))
        return list(dict.fromkeys(followed))

    def derive(self, rules: Iterable[int], known: Collection[int] = ()) -> dict[int, int]:
        """What the rules derive from the strict truths and the known literals."""
        head, needs = self.head, self.needs
        return derive(((rule, head[rule], needs[rule]) for rule in rules), known)

    def first_derivation(self, goal: int, rules: Iterable[int], known: Collection[int] = ()) -> list[int]:
        """The rules by which `derive` reaches the goal. There are none if it does not."""
        first = self.derive(rules, known)
        return self.backward([goal], lambda literal: [first[literal]] if literal in first else ())
