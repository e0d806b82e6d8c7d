"""Which conditions of which rules can bear on an answer, beyond whether they hold.

    granted: allow(R) -< request(R, U, D), in_group(U, G), grant(G, D).
    denied: ~allow(R) -< request(R, U, D), in_group(U, G), deny(G, D).      denied > granted.

The priority settles every comparison here, so it does not matter through which groups a request is granted. All the
conditions are left *unread*, and the instances of `granted` for one request become one. Without the priority they would
still be unread, because neither rule can get all its conditions from the other's, so neither is ever more specific.

A condition that is left unread is a strict truth, or a literal that nothing can attack. It could matter in three ways:

- To priority, by the rules beneath it. They are read unless the top rules settle the pair, or no priority relates them.
- To specificity. A is at least as specific as B if whatever activates A activates B. The hardest such sets hold the
  truths in A's own rules, not the facts beneath those, and what B cannot use makes no difference. So B's rules are read
  if their conditions could follow from A's, with the strict rules that could take part, and whatever in A matches them.
- By making two arguments out of one, since a line may not repeat an argument. `miniatures` checks that for each kind.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import combinations, product
from typing import NamedTuple

from delpasp.engine.bulk.patterns import fits_any
from delpasp.engine.bulk.rule_sets import Name, Rule, RuleSet, may_coincide, name_of, opposite_of
from delpasp.language.terms import Lit
from delpasp.stackless import reachable


class RuleReading(NamedTuple):
    """What is read of one rule."""

    body: tuple[Lit, ...]
    attackable: tuple[Lit, ...]
    """The assumptions that an argument could deny."""
    is_whole: bool
    """Whether every condition and assumption is read, so that instances differ here exactly as they really do."""
    skips_arguments: bool
    """Whether an unread condition may stand for several arguments."""
    is_local: bool
    """Whether its evidence is only ever compared with that of rules for the same literal or its complement."""


def readings(book: RuleSet, root: Name, criteria: Sequence[str], is_exact: bool) -> dict[Rule, RuleReading]:
    """The rules whose instances make up the disputes about a name. With `is_exact`, no two instances become one."""
    roots = root, opposite_of(root)
    relevance = _Relevance(book, book.dispute(*roots), criteria)
    if is_exact:
        relevance.whole.update(book.rules(*relevance.disputed))
    relevance.close()
    wanted = {*book.rules(*roots, *relevance.names), *relevance.whole}
    return {rule: relevance.reading(rule) for rule in book.all if rule in wanted}


class _Relevance:
    def __init__(self, book: RuleSet, disputed: dict[Name, None], criteria: Sequence[str]) -> None:
        self._book, self.disputed, self._criteria = book, disputed, criteria
        self.names = disputed.keys() - book.quiet(disputed)
        """The unsettled names that are read."""
        self.whole: set[Rule] = set()
        self._offered: dict[Rule, set[Lit]] = {}
        """The conditions of each rule that a rival argument might use."""
        self._exposed: set[Name] = set()
        """The names whose evidence may be compared with that of other literals."""
        self._obtainable: dict[Rule, list[Rule]] = {}
        for name in disputed:
            rules = [rule for rule in book.rules(name) if not rule.strict]
            for rule, rival in product(rules, book.rules(opposite_of(name))):
                if not rival.strict:
                    self._compare(rule, rival)
            self.whole.update(*(pair for pair in combinations(rules, 2) if may_coincide(*pair)))
        entangled = [one for name in disputed if book.is_entangled(name) for one in (name, opposite_of(name))]
        tangle = [one for rule in book.rules(*disputed.keys() & entangled) for one in book.with_rules_beneath(rule)]
        self._want(tangle, tangle, self._fired_by(tangle))

    def _compare(self, rule: Rule, rival: Rule) -> None:
        """Read what it takes to tell whether an argument that ends in the rule beats one that ends in the rival."""
        book, criteria = self._book, self._criteria
        if criteria[0] == "priority" and (book.overrides(rule, rival) or book.overrides(rival, rule)):
            return
        own, other = book.with_rules_beneath(rule), book.with_rules_beneath(rival)
        if "priority" in criteria and book.outranks(own, other):
            self.names.update(book.unsettled_beneath(rule), book.unsettled_beneath(rival))
        if "specificity" in criteria or "more_specific" in criteria:
            if rule not in self._obtainable:
                self._obtainable[rule] = self._fired_by(own)
            fired = self._obtainable[rule]
            given = [*(one for step in own for one in step.body), *(step.head for step in fired)]
            if "more_specific" in criteria or all(fits_any(one, given) for one in rival.body):
                self._want(own, other, fired)

    def _fired_by(self, rules: Iterable[Rule]) -> list[Rule]:
        """The rules whose conditions could follow from the conditions of these."""
        given = [one for rule in rules for one in rule.body]
        fired: list[Rule] = []
        waiting = self._book.all
        while new := [rule for rule in waiting if all(fits_any(one, given) for one in rule.body)]:
            fired += new
            given += [rule.head for rule in new]
            waiting = [rule for rule in waiting if rule not in new]
        return fired

    def _want(self, own: Sequence[Rule], other: Sequence[Rule], fired: Sequence[Rule]) -> None:
        """Read the other rules whole, with the fired strict rules that lead to them, and what `own` offers those."""
        steps = [rule for rule in fired if self._book.is_settled(name_of(rule.head)) and rule.body]
        read = list(reachable(other, lambda rule: [step for step in steps if fits_any(step.head, rule.body)]))
        self.whole.update(read)
        wanted = list(dict.fromkeys(one for rule in read for one in rule.body))
        for rule in own:
            self._offered.setdefault(rule, set()).update(one for one in rule.body if fits_any(one, wanted))
        if len(own) + len(read) > 2 or any(self._book.unsettled(rule.body) for rule in (*own, *read)):
            names = [name_of(rule.head) for rule in (*own, *read)]
            self._exposed.update(names, map(opposite_of, names))

    def close(self) -> None:
        """A strict rule can make another rule needless. So its conditions are read, and all that shares their rules."""
        book, size = self._book, -1
        quiet = book.quiet(self.disputed)
        self.names.update(book.unsettled(one for rule in self.whole for one in rule.body))
        while size < len(self.names):
            size = len(self.names)
            steps = {name for rule in book.rules(*self.names) if rule.strict for name in book.unsettled(rule.body)}
            self.names.update(name for name in quiet if not steps.isdisjoint((name, *book.beneath(name))))
            self.names.update([one for name in self.names & quiet for one in quiet if one in book.beneath(name)])

    def reading(self, rule: Rule) -> RuleReading:
        book, is_whole = self._book, rule in self.whole

        def is_read(literal: Lit) -> bool:
            name = name_of(literal)
            return is_whole or (literal in self._offered.get(rule, ()) if book.is_settled(name) else name in self.names)

        body = tuple(filter(is_read, rule.body))
        attackable = tuple(one for one in rule.assumed if not book.is_settled(name_of(one)))
        skips_arguments = bool(book.unsettled(one for one in rule.body if one not in body))
        return RuleReading(body, attackable, is_whole, skips_arguments, name_of(rule.head) not in self._exposed)
