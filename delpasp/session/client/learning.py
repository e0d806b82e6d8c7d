"""Taking in the expert's rules as they are written, and saying what can still make the two sides differ."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from delpasp.agent import Agent
from delpasp.engine.dispute import criterion_name
from delpasp.knowledge import editing
from delpasp.knowledge.guards import is_kept
from delpasp.knowledge.program import Program, signature
from delpasp.knowledge.secrets import Influences, Signature, predicates_of, spell_signature
from delpasp.knowledge.whole_rules import learn_rules, remove_rule
from delpasp.language.clauses import Clause
from delpasp.language.directives import Exemption, Prefer, Priority, Statement, write
from delpasp.language.operators import AGGREGATES
from delpasp.session.client.adoption import clear, clear_misfits
from delpasp.session.client.draft import Draft
from delpasp.session.client.obstacles import obstacles
from delpasp.session.client.withdrawal import withdraw_foreign_rule
from delpasp.session.reach import ranging_rules
from delpasp.session.rulebook import Rulebook, is_rule, priorities_among


def adopt_rules(draft: Draft, book: Rulebook) -> None:
    before = program = draft.program
    mirrors = draft.state.approach.learn == "mirror"
    if mirrors:
        program = _without_own(program, book)
    rules = [rule for some in book.rules.values() for rule in some]
    program = learn_rules(program, rules, book.priorities, book.phrases, draft.note)
    exemptions = [one for one in book.exemptions if _comes_along(one, before, mirrors)]
    program = editing.add(program, [(one, None) for one in exemptions], draft.note)
    program = editing.remove(program, _idle_preferences(before, program) if mirrors else ())
    gained, cut = program.changes_since(before)
    lifted = [one.clause for one in cut if isinstance(one, Exemption) and program.holds(one.clause)]
    excepted = [one.clause for one in exemptions if one.directive == "except" and before.holds(one.clause)]
    draft.update(rulebook=book)
    draft.edit(
        program,
        added=[*(one for one in gained if isinstance(one, Clause)), *lifted],
        withdrawn=[*(one for one in cut if not (isinstance(one, Clause) and program.holds(one))), *excepted],
        directives=[one for one in gained if not isinstance(one, Clause)],
    )
    clear_misfits(draft)
    _make_coherent(draft, before)


def _without_own(program: Program, book: Rulebook) -> Program:
    """Less its rules for the book's predicates that the expert lacks, and its own priorities among the others."""
    written = program.settings
    # A kept rule keeps its priorities, and those need the rules on their other side.
    kept = [one for one in written.of_kind(Priority) if is_kept(written, one)]
    ranked = {written.rule_of(side) for one in kept for side in one.parts}
    for rule in _rules_for(program, book.rules):
        if not book.covers(rule) and not is_kept(program.settings, rule) and rule not in ranked:
            program = remove_rule(program, rule)
    settings = program.settings
    own = []
    for priority in settings.of_kind(Priority):
        higher, lower = map(settings.rule_of, priority.parts)
        if higher and lower and book.covers(higher) and book.covers(lower):
            # One that only bridges a rule which has just gone is needless, as the expert's follow.
            is_own = not book.order.is_above(higher, lower) and not is_kept(settings, priority)
            own += [priority] * (is_own or priority not in written)
    return editing.remove(program, own)


def _idle_preferences(before: Program, after: Program) -> Iterator[Prefer]:
    """Those that name an instance of a rule which has gone."""
    for preference in after.preferences:
        rules = (*preference.first.rules, *preference.second.rules)
        if any(before.holds(rule) and not after.holds(rule) for rule in rules) and not is_kept(
            after.settings, preference
        ):
            yield preference


def _comes_along(exemption: Exemption, client: Program, mirrors: bool) -> bool:
    """An exception to a new rule does. One to a rule that the client has is a loss, which only a mirror accepts."""
    clause = exemption.clause
    is_loss = exemption.directive == "except" and any(
        (rule.covers(clause) or clause.covers(rule)) and client.holds(rule)
        for rule in client.predicate(clause.head[0]).rules()
    )
    return not is_loss or (mirrors and not is_kept(client.settings, clause))


def _make_coherent(draft: Draft, before: Program) -> None:
    """A new strict rule may contradict the client. Its own rule goes then, or else that instance, but never a fact."""
    changed = [one for one in (*draft.change.added, *draft.change.withdrawn) if isinstance(one, Clause)]
    while obstacle := next(found := obstacles(draft.state.view, changed, (), ()), None):
        if withdraw_foreign_rule(draft, obstacle.clauses):
            continue
        if new := [clause for clause in obstacle.clauses if is_rule(clause) and not before.holds(clause)]:
            exception = Exemption("except", new[-1])
            draft.edit(draft.program.changed([(exception, None)], (), draft.note), directives=[exception])
        else:
            clear(draft, obstacle, found)


def _rules_for(program: Program, predicates: Collection[Signature]) -> list[Clause]:
    rules = (rule for _, one in predicates_of(program, predicates) for rule in one.rules())
    return [rule for rule in dict.fromkeys(rules) if signature(rule.head) in predicates]


def _by_labels(program: Program, higher: Clause, lower: Clause) -> Priority:
    first, second = map(program.settings.labels_of, (higher, lower))
    return Priority(first[0], second[0]) if first and second else Priority(higher, lower)


def differences(client: Agent, query: Signature, book: Rulebook) -> Iterator[str]:
    """If there are none, and the two have the same facts, they answer every instance of the predicate alike."""
    program = client.program
    predicates = dict.fromkeys([*book.rules, *Influences(program.rules()).bearing_on(query)])
    rules = _rules_for(program, predicates)
    exemptions = [one for _, some in predicates_of(program, predicates) for one in some.exemptions]
    exemptions = [one for one in dict.fromkeys(exemptions) if signature(one.clause.head) in predicates]
    remaining = dict.fromkeys(rule for rule in rules if not book.covers(rule) and program.holds(rule))
    ranked = priorities_among(program.settings, [rule for rule in rules if rule not in remaining])
    own: list[Statement] = [
        *remaining,
        *(_by_labels(program, *pair) for pair in ranked if not book.order.is_above(*pair)),
        *(one for one in program.preferences if signature(one.first.claim) in predicates),
        *(one for one in exemptions if one not in book.exemptions),
    ]
    own += [Clause(result) for name in AGGREGATES for result in program.predicate(name).stored_facts()]
    yield from (f"the client has {write(statement)}" for statement in own)
    yield from (f"the expert has {write(one)}" for one in book.exemptions if not program.has(one))
    criteria = tuple(map(criterion_name, client.criteria))
    if criteria != book.message.criteria or not all(isinstance(one, str) for one in client.criteria):
        yield f"the client compares by {', '.join(criteria)}, and the expert by {', '.join(book.message.criteria)}"
    for predicate in predicates:
        if predicate[0] in program.functions:
            yield f"the client computes {spell_signature(predicate)} in Python"
    for rule in ranging_rules(program):
        if signature(rule.head) in predicates:
            yield f"a variable ranges over each side's own terms in {write(rule)}"
    yield from book.message.unsent
