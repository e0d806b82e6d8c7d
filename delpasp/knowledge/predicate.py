"""Everything that a program says with one signed name in the head."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain, filterfalse
from typing import TYPE_CHECKING, Any

from delpasp.errors import LimitError, TimeLimitError
from delpasp.knowledge.facts import Block, Goal, Mode, stacked
from delpasp.knowledge.overlay import updated
from delpasp.language.builtins import Undefined, holds
from delpasp.language.clauses import Clause
from delpasp.language.directives import Exemption
from delpasp.language.operators import AGGREGATES, COMPUTED
from delpasp.language.terms import Lit

if TYPE_CHECKING:
    from delpasp.knowledge.clause_index import ClauseIndex
    from delpasp.knowledge.values import Function

_FEW = 16
"""So many rules, or retracted facts, are quicker to go through one by one than to index or to clear away."""


def is_schematic(rule: Clause) -> bool:
    """Whether it has a variable, an aggregate, or a built-in that does not hold. Those of a learned instance do."""
    if not rule.is_ground:
        return True
    try:
        return any(one[0] in AGGREGATES or not holds(one) for one in rule.body if one[0] in COMPUTED)
    except TimeLimitError:
        raise
    except (Undefined, LimitError):  # The query that needs the rule will report this.
        return True


class Predicate:
    """Facts, rules and exceptions. The methods that change one give a new one. The defaults below are shared."""

    blocks: tuple[Block, ...] = ()
    retracted: Mapping[Lit, bool] = {}
    """The facts that are still in a block, though the program no longer has them."""
    function: Function | None = None
    ground: Mapping[Lit, list[Clause]] = {}
    """The rules that are not schematic, by their heads."""
    schematic: tuple[Clause, ...] = ()
    """The clauses that need grounding."""
    exemptions: Mapping[Exemption, None] = {}
    """Every `#except` and `#allow`."""
    has_rules = False
    has_strict_rules = False
    _strict_rules = 0
    _exempted_heads: Mapping[Lit, int] = {}
    """How many ground exemptions each head has."""
    _general_exceptions: ClauseIndex | None = None
    """The clauses of those that have variables."""
    _retractions = 0
    """How many facts have been retracted since they were last cleared away, less those that had to stay then."""
    _heads: tuple[Block, ...] = ()
    """At least the heads of the ground rules, once a goal with an unknown argument has asked for them."""
    _index: ClauseIndex | None = None
    _samples: dict[int, Clause] | None = None
    """A ground rule for each length of head, once `abridged` has asked for them."""

    def _replace(self, **fields: Any) -> Predicate:
        changed = Predicate()
        changed.__dict__ = vars(self) | fields
        return changed

    def has(self, literal: Lit) -> bool:
        """Whether the ground literal is a stored fact, or the result of a function."""
        for block in self.blocks:
            if literal in block.rows:
                if not self.retracted and not self.exemptions:
                    return True
                break
        else:
            if self.function is None:
                return False
        return self.stores(literal) and not (self.may_except(literal) and self.excepts(Clause(literal)))

    def stores(self, literal: Lit) -> bool:
        """Whether it would be, but for any `#except`."""
        for block in self.blocks:
            if literal in block.rows and literal not in self.retracted:
                return True
        return bool(self.function and self.function.select(literal))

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

    def blocks_with(self, literal: Lit) -> list[Block]:
        return [] if literal in self.retracted else [block for block in self.blocks if literal in block.rows]

    def sizes(self) -> set[int]:
        """The lengths of the heads of its clauses."""
        sizes = {len(rule.head) for rule in self.rules()}
        for block in self.blocks:
            sizes.update([block.table.arity + 1] * (block.size > 0) if block.table else map(len, block.rows))
        return sizes

    def rules(self) -> Iterator[Clause]:
        """Every clause that is not a ground fact."""
        for rules in self.ground.values():
            yield from rules
        yield from self.schematic

    def ground_rules(self, goal: Goal) -> Iterable[Clause]:
        if None not in goal:
            return self.ground.get(goal, ())
        self._heads = self._heads or (Block(self.ground),)
        heads = dict.fromkeys([head for block in self._heads for head in block.select(goal)])
        return [rule for head in heads for rule in self.ground.get(head, ())]

    def written(self, clause: Clause) -> list[Clause]:
        """The stored rules that equal this one."""
        return [rule for rule in self._candidates(clause) if rule == clause]

    def covering(self, clause: Clause) -> list[Clause]:
        """The stored rules of which the clause is an instance."""
        candidates = self._candidates(clause) if self.has_rules else ()
        return [rule for rule in candidates if rule == clause or rule.covers(clause)]

    def _candidates(self, clause: Clause) -> Iterable[Clause]:
        same_head = self.ground.get(clause.head, ())
        if len(same_head) + len(self.schematic) <= _FEW:
            return *same_head, *self.schematic
        if self._index is None:
            self._index = _new_index().changed(self.rules())
        return self._index.candidates(clause)

    def may_except(self, head: Lit) -> bool:
        return head in self._exempted_heads or bool(self._general_exceptions)

    def excepts(self, clause: Clause) -> bool:
        """Whether an `#except` removes the clause."""
        return self.exception_to(clause) is not None

    def exception_to(self, clause: Clause) -> Exemption | None:
        """The `#except` that removes the clause, if one does."""
        if clause.head in self._exempted_heads:
            if (exception := Exemption("except", clause)) in self.exemptions:
                return exception
            if Exemption("allow", clause) in self.exemptions:
                return None
        return self.general_exception_to(clause)

    def general_exception_to(self, clause: Clause) -> Exemption | None:
        """An `#except` with variables that covers the clause, whether or not an `#allow` shields it."""
        for general in self._general_exceptions.candidates(clause) if self._general_exceptions else ():
            if general.covers(clause):
                return Exemption("except", general)
        return None

    def with_block(self, block: Block) -> Predicate:
        retracted = self.retracted
        if retracted:
            is_large = block.size > _FEW and block.size > len(retracted)
            fewer, more = (retracted, block.rows) if is_large else (block.rows, retracted)
            retracted = updated(retracted, {}, list(filter(more.__contains__, fewer)))
        return self._replace(blocks=stacked(self.blocks, block), retracted=retracted)

    def with_clauses(self, clauses: Iterable[Clause]) -> Predicate:
        facts: dict[Lit, Any] = {}
        rules, schematic = [], []
        by_head: dict[Lit, list[Clause]] = {}
        for clause in clauses:
            if clause.is_ground_fact:
                facts[clause.head] = clause.span
                continue
            rules.append(clause)
            if is_schematic(clause):
                schematic.append(clause)
            elif clause.head in by_head:
                by_head[clause.head].append(clause)
            else:
                by_head[clause.head] = [*self.ground.get(clause.head, ()), clause]
        changed = self.with_block(Block(facts)) if facts else self
        if not rules:
            return changed
        return changed._with_rules(updated(self.ground, by_head), (*self.schematic, *schematic), rules, [])

    def without(self, clause: Clause) -> Predicate:
        if clause.is_ground_fact:
            retracted = updated(self.retracted, {clause.head: True})
            return self._replace(retracted=retracted, _retractions=self._retractions + 1)._tidied()
        gone = self.written(clause)
        identities = set(map(id, gone))
        others = [rule for rule in self.ground.get(clause.head, ()) if id(rule) not in identities]
        ground = updated(self.ground, {clause.head: others} if others else {}, [clause.head])
        return self._with_rules(
            ground, tuple([rule for rule in self.schematic if id(rule) not in identities]), [], gone
        )

    def _tidied(self) -> Predicate:
        """Once most of the written facts are retracted, they are cleared away, so that edits do not pile up."""
        written = [block for block in self.blocks if not block.table]
        if self._retractions <= _FEW + sum([one.size for one in written]) // 2:
            return self
        tables = [block for block in self.blocks if block.table]
        kept = {row: span for block in written for row, span in block.rows.items() if row not in self.retracted}
        retracted = {row: True for row in self.retracted if any(row in block.rows for block in tables)}
        blocks = (*tables, Block(kept)) if kept else tuple(tables)
        return self._replace(blocks=blocks, retracted=retracted, _retractions=-len(retracted))

    def without_arities(self, arities: Collection[int]) -> Predicate:
        """A predicate that holds no trace of the clauses, rows and results with so many arguments."""
        sizes = {arity + 1 for arity in arities}
        rest = Predicate().with_clauses(rule for rule in self.rules() if len(rule.head) not in sizes)
        rest = rest.with_exemptions((one for one in self.exemptions if len(one.clause.head) not in sizes), True)
        written = {
            row: at for one in self.blocks if not one.table for row, at in one.rows.items() if len(row) not in sizes
        }
        tables = [one for one in self.blocks if one.table and one.table.arity not in arities]
        return rest._replace(
            blocks=(*tables, Block(written)) if written else tuple(tables),
            retracted={row: True for row in self.retracted if len(row) not in sizes},
            function=self.function and self.function.without_sizes(sizes),
        )

    def abridged(self, kept: Collection[Clause | Exemption]) -> Predicate:
        """With these, and otherwise one ground rule for each arity and no exemption, if it has many."""
        if len(self.ground) + len(self.exemptions) <= _FEW:
            return self
        if self._samples is None:
            self._samples = {len(head): rules[0] for head, rules in self.ground.items()}
        ground: dict[Lit, list[Clause]] = {}
        for rule in (*self._samples.values(), *kept):
            if isinstance(rule, Clause) and rule in self.ground.get(rule.head, ()):
                ground.setdefault(rule.head, []).append(rule)
        return self._replace(ground=ground, exemptions={one: None for one in kept if isinstance(one, Exemption)})

    def with_function(self, function: Function) -> Predicate:
        return self._replace(function=function)

    def with_exemptions(self, changes: Iterable[Exemption], present: bool) -> Predicate:
        new = dict.fromkeys(one for one in changes if (one in self.exemptions) != present)
        heads: dict[Lit, int] = {}
        general = []
        for exemption in new:
            if exemption.clause.is_ground:
                head = exemption.clause.head
                heads[head] = heads.get(head, self._exempted_heads.get(head, 0)) + (1 if present else -1)
            else:
                general.append(exemption.clause)
        index = self._general_exceptions or _new_index()
        left = {head: count for head, count in heads.items() if count}
        return self._replace(
            exemptions=updated(self.exemptions, new) if present else updated(self.exemptions, {}, new),
            _exempted_heads=updated(self._exempted_heads, left, heads),
            _general_exceptions=index.changed(added=general) if present else index.changed(removed=general),
        )

    def _with_rules(
        self, ground: Mapping[Lit, list[Clause]], schematic: tuple[Clause, ...], new: list[Clause], gone: list[Clause]
    ) -> Predicate:
        strict = self._strict_rules + sum([rule.strict for rule in new]) - sum([rule.strict for rule in gone])
        heads, samples = self._heads, self._samples
        if samples is not None:
            latest = {len(rule.head): rule for rule in new if rule in ground.get(rule.head, ())}
            samples = None if any(rule in samples.values() for rule in gone) else latest | samples
        if heads and (fresh := {rule.head: None for rule in new if rule.head in ground}):
            heads = stacked(heads, Block(fresh))
        if gone and sum([block.size for block in heads]) > 2 * len(ground) + _FEW:
            heads = ()
        return self._replace(
            ground=ground,
            schematic=schematic,
            has_rules=bool(ground or schematic),
            has_strict_rules=strict > 0,
            _strict_rules=strict,
            _heads=heads,
            _samples=samples,
            _index=None if self._index is None else self._index.changed(new, gone),
        )


def _new_index() -> ClauseIndex:
    from delpasp.knowledge.clause_index import ClauseIndex

    return ClauseIndex()


def plain_predicate(rules: Iterable[Clause], block: Block | None) -> Predicate:
    """One with only ground rules and facts. A large program may have a predicate for each rule, so this is quick."""
    predicate = Predicate()
    by_head: dict[Lit, list[Clause]] = {}
    for rule in rules:
        by_head.setdefault(rule.head, []).append(rule)
        if rule.strict:
            predicate._strict_rules, predicate.has_strict_rules = predicate._strict_rules + 1, True
    if by_head:
        predicate.ground, predicate.has_rules = by_head, True
    if block:
        predicate.blocks = (block,)
    return predicate


NOTHING = Predicate()
