"""Warnings about priorities, `#trust`, `#keep` and `#private` that have no effect."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from itertools import chain

from delpasp.checks.inventory import Inventory
from delpasp.errors import Notice, printable
from delpasp.knowledge.guards import is_kept, is_private
from delpasp.knowledge.program import Program, signature
from delpasp.knowledge.settings import Settings
from delpasp.language.clauses import Clause
from delpasp.language.directives import Guard, Priority, Trust
from delpasp.language.source import place_of
from delpasp.language.terms import Lit, is_ground, opposite, variables
from delpasp.limits import check_time

_LIKENESS = 0.8
"""How alike two experts' names must be. One wrong letter in five just reaches it."""


def idle_priorities(inventory: Inventory) -> Iterator[Notice]:
    settings = inventory.program.settings
    heads = {rule.head[0] for rule in settings.priorities.ranks}
    known = {rule for rule in inventory.rules if rule.head[0] in heads}
    for priority, span in settings.of_kind(Priority).items():
        for side in priority.parts:
            rule = settings.rule_of(side)
            if rule and rule.strict:
                kind = "a fact" if rule.is_fact else "a strict rule"
                message = f"`{side}` is {kind}, which no priority makes stronger or weaker; rank rules that have `-<`"
                yield Notice(message, place_of(span))
            elif rule and rule not in known:
                message = f"no rule matches `{rule}`, so it takes no priority; write it as it stands in the program"
                yield Notice(message, place_of(span))


def misspelt_trust(program: Program) -> Iterator[Notice]:
    """An expert may be ranked before it is met, so only a name that is close to an unranked one is doubted."""
    trusts = program.settings.of_kind(Trust)
    met = {agreed.expert for agreed in program.agreements} if trusts else set()
    unranked = {name.casefold(): name for name in sorted(met.difference(*(trust.parts for trust in trusts)))}
    for trust, span in trusts.items():
        for name in (name for name in trust.parts if name not in met):
            for close in get_close_matches(name.casefold(), unranked, 1, _LIKENESS):
                message = f'no #agreed names "{name}", and no #trust names "{unranked[close]}"; check the spelling'
                yield Notice(printable(message), place_of(span))


def unmatched_secrets(program: Program) -> list[Notice]:
    """The warnings for each `#private` that matches nothing, which are too important to wait for a check."""
    return list(idle_guards(Inventory(program), ["private"]))


def idle_guards(inventory: Inventory, directives: Iterable[str] = ("keep", "private")) -> Iterator[Notice]:
    program, settings = inventory.program, inventory.program.settings
    guards = [guard for directive in directives for guard in settings.guards if guard.directive == directive]
    uses: dict[str, dict[Lit | None, list[Clause]]] = {guard.target[0].lstrip("~"): {} for guard in guards}
    if not guards:
        return
    # A table or an input stands as one made-up fact, since it may have no rows today.
    shapes = [(name, table.arity) for name, tables in inventory.tables.items() for table in tables]
    facts = [*inventory.samples, *((name, *[""] * arity) for name, arity in (*shapes, *settings.inputs))]
    in_rules = [(literal, scope.rule) for scope in inventory.scopes for literal in (scope.rule.head, *scope.conditions)]
    for literal, clause in (*((fact, Clause(fact)) for fact in facts), *in_rules):
        if (name := literal[0].lstrip("~")) in uses:
            uses[name].setdefault(literal if is_ground(literal) else None, []).append(clause)
    for guard in guards:
        check_time()
        if guard.arity is None and len(guard.target) == 1 and guard.target[0] in settings.labels:
            continue
        covers = is_kept if guard.directive == "keep" else is_private
        alone, alike = Settings().changed((), [(guard, None)], (), []), uses[guard.target[0].lstrip("~")]
        if not any(covers(alone, clause) for clause in _candidates(program, guard, alike)):
            effect = "keeps" if guard.directive == "keep" else "hides"
            message = f"`{guard}` matches no label and no clause, so it {effect} nothing; {_mend(guard, alike)}"
            yield Notice(message, place_of(settings.span(guard)))


def _candidates(program: Program, guard: Guard, alike: dict[Lit | None, list[Clause]]) -> Iterable[Clause]:
    """At least one clause that the guard covers, if there is any."""
    target, predicate = guard.target, program.predicate(guard.target[0])
    if guard.arity is not None:
        return chain.from_iterable(alike.values())
    if is_ground(target):
        return chain([Clause(target)] if predicate.stores(target) else (), alike.get(target, ()), alike.get(None, ()))
    goal = tuple(None if variables(term) else term for term in target)
    return chain(map(Clause, predicate.select(goal)), *alike.values())


def _mend(guard: Guard, alike: dict[Lit | None, list[Clause]]) -> str:
    name = guard.target[0]
    uses = (one for clauses in alike.values() for one in clauses[0].literals if one[0] in (name, opposite(name)))
    if (literal := next(uses, None)) and len(guard.target) == 1:
        bare, arity = signature(literal)
        if arity != (guard.arity or 0):
            return f"for the predicate, write {bare}/{arity}"
        if guard.arity is not None:
            return "#keep looks only at the heads of clauses"
    return "check its spelling"
