"""Taking in another program's rules as they are written, and giving up a rule with all of its instances."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain, count

from delpasp.knowledge import editing
from delpasp.knowledge.program import Program
from delpasp.language.clauses import Clause
from delpasp.language.directives import Exemption, Guard, Phrase, Priority, Statement
from delpasp.language.terms import variables


def learn_rules(
    program: Program, rules: Sequence[Clause], priorities: Iterable[Priority], phrases: Iterable[Phrase], note: str
) -> Program:
    """The priorities name the rules by the labels that they come with, and are left out if they name any other."""
    named = {rule.label: rule for rule in rules}
    pairs = [[named.get(side) if isinstance(side, str) else side for side in one.parts] for one in priorities]
    ranked = dict.fromkeys((higher, lower) for higher, lower in pairs if higher and lower)
    needing_labels = set(chain.from_iterable(ranked))
    for rule in rules:
        program = _with_rule(program, rule, rule in needing_labels, note)
    program = _with_priorities(_without_instances(program, rules), list(ranked), note)
    new = [(phrase, None) for phrase in phrases if not _has_phrase(program, phrase)]
    return editing.add(program, new, note)


def _with_rule(program: Program, rule: Clause, needs_label: bool, note: str) -> Program:
    own = program.predicate(rule.head[0]).written(rule)
    if own and needs_label and rule.label and not program.settings.labels_of(rule):
        first = own[0]
        labelled = Clause(
            first.head, first.body, first.assumed, rule.strict, _free_label(program, rule.label), first.span
        )
        program = program.changed([(labelled, None)], [rule], program.edits.note_of(rule) or "")
    label = _free_label(program, rule.label) if rule.label and not own else None
    return editing.add(program, [(Clause(rule.head, rule.body, rule.assumed, rule.strict, label), None)], note)


def _free_label(program: Program, label: str) -> str:
    """One that names no rule, and that no `#keep` or `#private` would take for its own."""
    settings = program.settings
    names = chain([label], (f"{label}_{number}" for number in count(2)))
    return next(
        name
        for name in names
        if name not in settings.labels and not any(Guard(kind, (name,)) in settings for kind in ("keep", "private"))
    )


def _without_instances(program: Program, rules: Sequence[Clause]) -> Program:
    """Cut the ground rules that these cover. One stays if a directive names it, or if it is all that writes a term."""
    general = {rule for rule in rules if not rule.is_ground and not program.predicate(rule.head[0]).excepts(rule)}
    cut = []
    for predicate in map(program.predicate, dict.fromkeys(rule.head[0] for rule in rules)):
        for instance in predicate.rules():
            if instance.is_ground and not program.settings.is_named(instance):
                cut += [instance] * any(rule in general and _binds_all(rule) for rule in predicate.covering(instance))
    return program.changed((), cut) if cut else program


def _binds_all(rule: Clause) -> bool:
    """A variable that the body does not bind ranges only over the terms that are written."""
    return set(variables(*rule.body)).issuperset(variables(*rule.literals))


def _with_priorities(program: Program, pairs: list[tuple[Clause, Clause]], note: str) -> Program:
    """Where one of these and the program's own priorities would form a cycle, one of its own is cut."""
    wanted = set(pairs)
    while True:
        settings = program.settings
        new = [(higher, lower, _priority(program, higher, lower)) for higher, lower in pairs]
        cycles = settings.priorities.with_pairs(new).cycles([higher for higher, _ in pairs])
        own = ([one for one in cycle if tuple(map(settings.rule_of, one.parts)) not in wanted] for cycle in cycles)
        if not (cut := [some[0] for some in own if some]):
            break
        program = editing.remove(program, cut)
    is_above = settings.priorities.is_above
    return editing.add(program, [(one, None) for higher, lower, one in new if not is_above(higher, lower)], note)


def _priority(program: Program, higher: Clause, lower: Clause) -> Priority:
    """Between the program's labels for the rules, if it has one for each."""
    first, second = program.settings.labels_of(higher), program.settings.labels_of(lower)
    return Priority(first[0], second[0]) if first and second else Priority(higher, lower)


def _has_phrase(program: Program, phrase: Phrase) -> bool:
    return any(Clause(own.literal) == Clause(phrase.literal) for own in program.phrases(phrase.literal[0]))


def remove_rule(program: Program, rule: Clause) -> Program:
    """Cut a rule and the directives about it. The rules above it still outrank those below it."""
    settings, predicate = program.settings, program.predicate(rule.head[0])
    naming = settings.naming(rule)
    pairs = [(settings.rule_of(one.higher), settings.rule_of(one.lower)) for one in naming if isinstance(one, Priority)]
    above = [higher for higher, lower in pairs if higher and lower == rule]
    below = [lower for higher, lower in pairs if lower and higher == rule]
    program = program.changed((), [*naming, rule])
    exemptions: list[Exemption] = [one for one in predicate.exemptions if rule.covers(one.clause)]
    orphans: list[Statement] = [one for one in exemptions if not program.sources(one.clause)]
    is_above = program.settings.priorities.is_above
    bridges = [_priority(program, higher, lower) for higher in above for lower in below if not is_above(higher, lower)]
    return editing.add(editing.remove(program, orphans), [(bridge, None) for bridge in bridges])
