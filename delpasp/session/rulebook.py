"""The rules that an expert sends as they are written."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import NamedTuple

from delpasp.knowledge.program import signature
from delpasp.knowledge.ranking import Ranking
from delpasp.knowledge.secrets import Signature
from delpasp.knowledge.settings import Settings
from delpasp.language.clauses import Clause
from delpasp.language.directives import Exemption, Phrase, Priority
from delpasp.language.operators import AGGREGATES
from delpasp.session.contents import read_signature, read_statement
from delpasp.session.messages import ExpertRules, MessageError
from delpasp.stackless import reachable


class Rulebook(NamedTuple):
    """An `ExpertRules` message, once the client has read it."""

    rules: dict[Signature, list[Clause]]
    """All that the expert has for each predicate that it named, which may be none."""
    order: Ranking[Clause, Priority]
    exemptions: list[Exemption]
    phrases: list[Phrase]
    message: ExpertRules

    @classmethod
    def read(cls, message: ExpertRules) -> Rulebook:
        book: dict[Signature, list[Clause]] = {read_signature(text): [] for text in message.predicates}
        rules = []
        for rule in map(read_statement, message.rules):
            if not isinstance(rule, Clause) or rule.is_ground_fact or signature(rule.head) not in book:
                raise MessageError("it has something else in place of a rule for one of its predicates")
            rules.append(Clause(rule.head, rule.body, rule.assumed, rule.strict, rule.label))
            book[signature(rule.head)].append(rules[-1])
        if not all(0 <= position < len(rules) for pair in message.priorities for position in pair):
            raise MessageError("a priority names a rule that it does not have")
        pairs = [(rules[higher], rules[lower]) for higher, lower in message.priorities]
        order = Ranking[Clause, Priority]().with_pairs((*pair, Priority(*pair)) for pair in pairs)
        if any(order.cycles([higher for higher, _ in pairs])):
            raise MessageError("its priorities form a cycle")
        directives = list(map(read_statement, message.directives))
        exemptions = [one for one in directives if isinstance(one, Exemption) and is_rule(one.clause)]
        phrases = [one for one in directives if isinstance(one, Phrase)]
        if len(exemptions) + len(phrases) < len(directives) or any(
            signature(one.clause.head) not in book for one in exemptions
        ):
            raise MessageError("it has a directive that is neither a phrase nor an exception to one of its rules")
        return cls(book, order, exemptions, phrases, message)

    @property
    def priorities(self) -> list[Priority]:
        return [priority for lower in self.order.outranks.values() for priority in lower.values()]

    def covers(self, clause: Clause) -> bool:
        """Whether the clause is one of the rules, or an instance of one."""
        return any(rule.covers(clause) for rule in self.rules.get(signature(clause.head), ()))

    def holds(self, clause: Clause) -> bool:
        """The same, unless an exception touches it."""
        return self.covers(clause) and not any(one.clause.covers(clause) for one in self.exemptions)


def is_rule(clause: Clause) -> bool:
    """Whether it is more than a ground fact or the result of an aggregate."""
    return not clause.is_ground_fact and clause.head[0] not in AGGREGATES


def priorities_among(settings: Settings, rules: Collection[Clause]) -> Iterator[tuple[Clause, Clause]]:
    """The pairs of these rules that are ranked directly, or through rules that are not among them."""
    ranks, outranks = settings.priorities.ranks, settings.priorities.outranks
    members = {ranks[rule]: rule for rule in rules if rule in ranks}
    for rank, higher in members.items():
        below = reachable(outranks.get(rank, ()), lambda lower: () if lower in members else outranks.get(lower, ()))
        yield from ((higher, members[lower]) for lower in below if lower in members)
