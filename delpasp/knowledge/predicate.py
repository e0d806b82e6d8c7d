"""Everything that a program says with one signed name in the head."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain, filterfalse
from typing import Any

from delpasp.knowledge.facts import Block, Goal, Mode, stacked
from delpasp.knowledge.overlay import Overlay
from delpasp.knowledge.values import Function
from delpasp.language.clauses import Clause
from delpasp.language.directives import Exemption
from delpasp.language.terms import BUILT_INS, Lit


class Predicate:
    """Facts, rules and exceptions. The methods that change one give a new one. The defaults below are shared."""

    blocks: tuple[Block, ...] = ()
    retracted: Overlay[Lit, bool] | None = None
    function: Function | None = None
    ground: Mapping[Lit, list[Clause]] = {}
    """Ground rules without built-ins, by their heads."""
    schematic: tuple[Clause, ...] = ()
    """Clauses that need grounding: those with variables or built-ins."""
    exemptions: Mapping[Lit | None, frozenset[Exemption]] = {}
    """`#except` and `#allow` by their heads, or under None if they have variables."""
    has_rules = False
    has_strict_rules = False
    _heads: Block | None = None

    def _replace(self, **fields: Any) -> Predicate:
        changed = Predicate()
        changed.__dict__ = vars(self) | fields
        return changed

    def has(self, literal: Lit) -> bool:
        """Whether the ground literal is a stored fact, or the result of a function."""
        for block in self.blocks:
            if literal in block.rows:
                if self.retracted is None and not self.exemptions:
                    return True
                break
        else:
            if self.function is None:
                return False
        return self.stores(literal) and not (self.may_except(literal) and self.excepts(Clause(literal)))

    def stores(self, literal: Lit) -> bool:
        """Whether it would be, but for any `#except`."""
        return bool(self.blocks_with(literal) or (self.function and self.function.select(literal)))

    def select(self, goal: Goal, mode: Mode | None = None) -> Collection[Lit]:
        """The facts that fit a goal with an unknown argument. One may come twice."""
        if len(self.blocks) == 1:
            rows = self.blocks[0].select(goal, mode)
        else:
            rows = [row for block in self.blocks for row in block.select(goal, mode)]
        if self.function:
            rows = [*rows, *self.function.select(goal)]
        return list(filter(self.has, rows)) if self.retracted or self.exemptions else rows

    def stored_facts(self) -> Iterator[Lit]:
        """The facts in the blocks, including those that are excepted."""
        rows = chain.from_iterable(block.rows for block in self.blocks)
        return filterfalse(self.retracted.get, rows) if self.retracted else rows

    def rules(self) -> Iterator[Clause]:
        """Every clause that is not a ground fact."""
        for rules in self.ground.values():
            yield from rules
        yield from self.schematic

    def ground_rules(self, goal: Goal) -> Iterable[Clause]:
        if None not in goal:
            return self.ground.get(goal, ())
        self._heads = self._heads or Block(self.ground)
        return [rule for head in self._heads.select(goal) for rule in self.ground[head]]

    def may_except(self, head: Lit) -> bool:
        return head in self.exemptions or None in self.exemptions

    def excepts(self, clause: Clause) -> bool:
        """Whether an `#except` removes the clause."""
        exact = self.exemptions.get(clause.head, ())
        if Exemption("except", clause) in exact:
            return True
        general = self.exemptions.get(None, ())
        return Exemption("allow", clause) not in exact and any(other.clause.covers(clause) for other in general)

    def blocks_with(self, literal: Lit) -> list[Block]:
        retracted = self.retracted and self.retracted.get(literal)
        return [] if retracted else [block for block in self.blocks if literal in block.rows]

    def written(self, clause: Clause) -> list[Clause]:
        """The stored rules that equal this one."""
        return [rule for rule in (*self.ground.get(clause.head, ()), *self.schematic) if rule == clause]

    def with_block(self, block: Block) -> Predicate:
        retracted = self.retracted
        if retracted:
            retracted = retracted.updated({row: False for row in block.rows if retracted.get(row)})
        return self._replace(blocks=stacked(self.blocks, block), retracted=retracted)

    def with_clauses(self, clauses: Iterable[Clause]) -> Predicate:
        facts: dict[Lit, Any] = {}
        ground, schematic = [], []
        for clause in clauses:
            if clause.is_ground_fact:
                facts[clause.head] = clause.span
            elif not clause.is_ground or any(literal[0] in BUILT_INS for literal in clause.body):
                schematic.append(clause)
            else:
                ground.append(clause)
        changed = self.with_block(Block(facts)) if facts else self
        if ground or schematic:
            changed = changed._with_rules([*self._ground_list(), *ground], (*self.schematic, *schematic))
        return changed

    def without(self, clause: Clause) -> Predicate:
        if clause.is_ground_fact:
            return self._replace(retracted=(self.retracted or Overlay()).updated({clause.head: True}))
        ground = [rule for rule in self._ground_list() if rule.head != clause.head or rule != clause]
        return self._with_rules(ground, tuple(rule for rule in self.schematic if rule != clause))

    def with_function(self, function: Function) -> Predicate:
        return self._replace(function=function)

    def with_exemptions(self, changes: Iterable[Exemption], present: bool) -> Predicate:
        exemptions = dict(self.exemptions)
        for exemption in changes:
            key = exemption.clause.head if exemption.clause.is_ground else None
            known = exemptions.pop(key, frozenset())
            if known := known | {exemption} if present else known - {exemption}:
                exemptions[key] = known
        return self._replace(exemptions=exemptions)

    def _ground_list(self) -> list[Clause]:
        return [rule for rules in self.ground.values() for rule in rules]

    def _with_rules(self, ground: list[Clause], schematic: tuple[Clause, ...]) -> Predicate:
        changed = self._replace(_heads=None)
        changed.set_rules(ground, schematic)
        return changed

    def set_rules(self, ground: Iterable[Clause], schematic: tuple[Clause, ...] = ()) -> None:
        """Fill in a predicate that nobody else holds yet."""
        by_head: dict[Lit, list[Clause]] = {}
        strict = any(rule.strict for rule in schematic) if schematic else False
        for rule in ground:
            by_head.setdefault(rule.head, []).append(rule)
            strict = strict or rule.strict
        self.ground, self.schematic = by_head, schematic
        self.has_rules, self.has_strict_rules = bool(by_head or schematic), strict


NOTHING = Predicate()
