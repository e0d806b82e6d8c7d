"""The ground rules of all the disputes, linked so that they can be walked from any literal.

Each literal also gets a *colour*: a hash of the rules beneath it and beneath its complement. Colours only bring similar
cases together, and put the instances of a rule in a like order. No answer rests on one; see `walk`.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from delpasp.engine.bulk.database import HEAD, Database, recorded_keys
from delpasp.engine.bulk.joins import Join, Subgoal
from delpasp.engine.bulk.relations import Relation
from delpasp.engine.bulk.relevance import RuleReading
from delpasp.engine.bulk.rows import Rows, stacked
from delpasp.engine.bulk.rule_sets import Name, Rule, name_of, opposite_of
from delpasp.engine.bulk.unsupported import Unsupported
from delpasp.engine.bulk.vectors import MISSING, Flags, Groups, Ints, distinct, firsts, scrambled
from delpasp.language.terms import Lit, opened, variables

_COLOUR_ROUNDS = 6
"""In a recursion, colours see so many steps down. The walk tells apart the cases that differ only deeper."""
_OWNER, _FOUND = "owner", "found"


@dataclass(eq=False)
class Links:
    """For each of some owners, rows of the literals with one name."""

    name: Name
    owners: Ints
    rows: Ints
    groups: Groups = field(init=False)


@dataclass(eq=False)
class Instances:
    rule: Rule
    reading: RuleReading
    rows: Rows
    has_twins: bool
    """Whether some instances have become one, because they differ only in what is not read."""
    denials: list[Links] = field(default_factory=list)
    """For each assumption that can be attacked: the derivable literals that deny it, by instance."""
    by_head: Groups = field(init=False)


@dataclass(eq=False)
class Literals:
    """What is known of each row of one name. Each array has one more entry, at the end, for MISSING."""

    relation: Relation
    is_truth: Flags
    is_doubted: Flags
    colours: Ints
    instances: list[Instances] = field(default_factory=list)
    opposites: Ints | None = None
    uses: list[Links] = field(default_factory=list)
    """The heads of the strict instances that lead from each row towards a conflict."""

    @cached_property
    def has_doubts(self) -> bool:
        return bool(self.is_doubted.any())


class Graph:
    def __init__(self, database: Database) -> None:
        self._database, self.book = database, database.book
        self._disputed = [
            name
            for name in dict.fromkeys(name_of(rule.head) for rule in database.readings)
            if not self.book.is_settled(name)
        ]
        self._derive_opponents()
        self._literals: dict[Name, Literals] = {}
        for rule, reading in database.readings.items():
            self[name_of(rule.head)].instances.append(self._instances(rule, reading))
        for name in self._disputed:
            self._link(name)
        self._find_truths()
        self._colour()

    def __getitem__(self, name: Name) -> Literals:
        if name not in self._literals:
            relation = self._database.relation(name)
            is_truth = np.zeros(relation.size + 1, bool)
            is_truth[: relation.size if self.book.is_settled(name) else relation.stored] = True
            is_doubted = np.append(relation.is_doubted(relation.columns), False)
            self._literals[name] = Literals(relation, is_truth, is_doubted, np.zeros(relation.size + 1, np.int64))
        return self._literals[name]

    def is_evidence(self, name: Name) -> bool:
        """Whether its literals are strict truths, with no rule beneath them that is read."""
        return not (name in self._literals and self._literals[name].instances) and self.book.is_settled(name)

    def _deniers(self, rows: Rows, assumption: Lit) -> Iterator[Rows]:
        start = rows.only(variables(assumption)).with_columns({_OWNER: np.arange(rows.size)})
        return Join(self._database).solve(start, [Subgoal(opened(assumption), key=_FOUND)], [_OWNER, _FOUND])

    def _derive_opponents(self) -> None:
        """Whatever could attack the literals that have been derived, and whatever could attack that."""
        database, size = self._database, -1
        for rule in (rule for name in self._disputed for rule in self.book.uses(name)):
            if database.covering(name_of(rule.head), (), []).doubts:
                raise Unsupported("a strict rule that leads to a conflict has an instance in doubt")
        while size < (size := sum(database.relation(name).size for name in self._disputed)):
            for name in self._disputed:
                if self.book.is_supplied(opposite_of(name)):
                    database.covering(opposite_of(name), tuple(range(name[1])), database.relation(name).columns)
            for rule, reading in database.readings.items():
                for assumption in reading.attackable:
                    if database.complete(name_of(assumption)) is None:
                        for rows in database.instances[rule].copy():
                            list(self._deniers(rows, assumption))

    def _instances(self, rule: Rule, reading: RuleReading) -> Instances:
        keys = [HEAD, *recorded_keys(self.book, rule, reading)]
        rows = stacked(self._database.codes, self._database.instances.pop(rule), keys)
        literals = self[name_of(rule.head)]
        by_head = Groups(rows.columns[HEAD], literals.relation.size)
        instances = Instances(rule, reading, rows, False)
        if not by_head.is_single:
            kept = firsts(distinct([rows.columns[key] for key in keys])[1])
            instances.has_twins = len(kept) < rows.size and not reading.is_whole
            rows = instances.rows = rows.take(kept)
            by_head = Groups(rows.columns[HEAD], literals.relation.size)
        instances.by_head = by_head
        for assumption in reading.attackable:
            parts = list(self._deniers(rows, assumption))
            for part in parts:
                literals.is_doubted[rows.columns[HEAD].take(part.columns[_OWNER])] |= part.is_doubtful
            found = stacked(rows.codes, [part for part in parts if not part.is_doubtful], [_OWNER, _FOUND]).columns
            instances.denials.append(Links(name_of(assumption), found[_OWNER], found[_FOUND]))
        return instances

    def _link(self, name: Name) -> None:
        literals, other = self[name], opposite_of(name)
        if self.book.is_supplied(other):
            relation = self[other].relation
            literals.opposites = np.append(relation.find(literals.relation.columns), MISSING)
            literals.is_doubted[:-1] |= relation.is_doubted(literals.relation.columns)
        for rule in self.book.uses(name):
            head = name_of(rule.head)
            columns = next(one.rows.columns for one in self[head].instances if one.rule is rule)
            literals.uses += [Links(head, columns[one], columns[HEAD]) for one in rule.body if name_of(one) == name]

    def _find_truths(self) -> None:
        strict = [
            instances
            for name in self._disputed
            for instances in self[name].instances
            if instances.rule.strict and not instances.reading.skips_arguments
        ]
        known = -1
        while strict and known < (known := sum(int(self[name].is_truth.sum()) for name in self._disputed)):
            for instances in strict:
                columns, follows = instances.rows.columns, np.ones(instances.rows.size, bool)
                for one in instances.reading.body:
                    if not self.book.is_settled(name_of(one)):
                        follows &= self[name_of(one)].is_truth.take(columns[one])
                self[name_of(instances.rule.head)].is_truth[columns[HEAD][follows]] = True

    def _colour(self) -> None:
        book = self.book
        names = [name for name, literals in self._literals.items() if literals.instances]
        reach = {name: len(book.dispute(name)) + len(book.beneath(name)) / len(book.all) / 100 for name in names}
        names.sort(key=reach.__getitem__)
        shares = self._shares(names)
        is_circular = any(book.circle(name) or book.uses(name) for name in self._disputed if self._is_read(name))
        ranks: dict[Rule, Ints] = {}
        for _ in range(_COLOUR_ROUNDS if is_circular else 1):
            done: set[Name] = set()
            for name in names:
                if name not in done:
                    pair = [one for one in (name, opposite_of(name)) if one in self._literals]
                    own = {one: self._own_colours(one, shares, ranks) for one in pair}
                    for one in pair:
                        opposites = self[one].opposites
                        against = 0 if opposites is None or len(own) < 2 else own[opposite_of(one)].take(opposites)
                        self[one].colours = scrambled(own[one]) + against
                    done.update(pair)
        for name in names:
            literals = self[name]
            for instances in literals.instances:
                if not instances.by_head.is_single:
                    heads = instances.rows.columns[HEAD]
                    instances.by_head = Groups(heads, literals.relation.size, ranks[instances.rule])
                for links in instances.denials:
                    links.groups = Groups(links.owners, instances.rows.size, self[links.name].colours.take(links.rows))
            for links in literals.uses:
                links.groups = Groups(links.owners, literals.relation.size, self[links.name].colours.take(links.rows))

    def _is_read(self, name: Name) -> bool:
        return any(name_of(one) == name for reading in self._database.readings.values() for one in reading.body)

    def _own_colours(self, name: Name, shares: dict[Rule, Ints], ranks: dict[Rule, Ints]) -> Ints:
        literals = self[name]
        colours = literals.is_truth.astype(np.int64) + 2 * literals.is_doubted
        colours[: literals.relation.stored] += 4
        for number, instances in enumerate(literals.instances):
            columns = instances.rows.columns
            mixed = shares.get(instances.rule, 0) + np.full(instances.rows.size, 8 + number)
            for one in instances.reading.body:
                if not self.is_evidence(name_of(one)):
                    mixed = scrambled(mixed) + self[name_of(one)].colours.take(columns[one])
            for links in instances.denials:
                np.add.at(mixed := scrambled(mixed), links.owners, scrambled(self[links.name].colours.take(links.rows)))
            np.add.at(colours, columns[HEAD], mixed := scrambled(mixed))
            if not instances.by_head.is_single:
                ranks[instances.rule] = mixed
        for links in literals.uses:
            np.add.at(colours, links.owners, scrambled(self[links.name].colours.take(links.rows)))
        return colours

    def _shares(self, names: list[Name]) -> dict[Rule, Ints]:
        """Where a literal has several instances of one rule: a hash of which rules share each condition with each."""
        shares: dict[Rule, Ints] = {}
        for name in names:
            literals, other = self[name], opposite_of(name)
            rivals = self[other].instances if other in self._literals else []
            if (name[0][0] == "~" and rivals) or all(one.by_head.is_single for one in literals.instances + rivals):
                continue
            by_name: dict[Hashable, list[tuple[Instances, Ints, Ints]]] = {}
            for instances in literals.instances + rivals:
                heads = instances.rows.columns[HEAD].astype(np.int64)
                if instances in rivals:
                    opposites = self[other].opposites
                    found = MISSING if opposites is None else opposites.take(heads)
                    heads = np.where(found == MISSING, ~heads, found)
                for one in instances.reading.body:
                    if not self.book.is_computed(one):
                        by_name.setdefault(name_of(one), []).append((instances, heads, instances.rows.columns[one]))
            for parts in by_name.values():
                numbers = distinct([np.concatenate([part[n] for part in parts]) for n in (1, 2)])[1]
                sizes = [part[0].rows.size for part in parts]
                sums = np.zeros(len(numbers), np.int64)
                np.add.at(sums, numbers, np.repeat(scrambled(np.arange(1, len(parts) + 1)), sizes))
                for (instances, _, _), part in zip(parts, np.split(sums.take(numbers), np.cumsum(sizes)), strict=False):
                    shares[instances.rule] = scrambled(part + shares.get(instances.rule, 0))
        return shares
