"""The `#prefer`s and `#except`s that release 0.1 learned about a rule with a variable that stands only in a `not`.

That release gave `leaves(X) -< guest(X), not owes(X, Y)` an instance for each term, and a session named each of them.
Now the rule has one instance for each guest. So `#except leaves(al) -< guest(al), not owes(al, bar).` must become
`#except leaves(al) -< guest(al), not owes(al, Y).`, or what was withdrawn would hold again.
"""

from __future__ import annotations

from delpasp.knowledge import editing, lessons
from delpasp.knowledge.program import Program
from delpasp.language.clauses import Argument, Clause
from delpasp.language.directives import Exemption, Prefer
from delpasp.language.terms import Binding, Lit, match, opened, substitute


def with_instances_renewed(program: Program) -> Program:
    """Of several directives that come to be about the same thing, the last stands."""
    for directive, _ in program.text.directives:
        new: Exemption | Prefer
        if isinstance(directive, Exemption):
            new = Exemption(directive.directive, _renewed(program, directive.clause))
        elif isinstance(directive, Prefer):
            first, second = (
                Argument(side.claim, [_renewed(program, rule) for rule in side.rules])
                for side in (directive.first, directive.second)
            )
            new = Prefer(first, directive.relation, second)
        else:
            continue
        if new != directive and program.has(directive):
            expert, about = (
                program.learned_from(directive),
                new.first.claim if isinstance(new, Prefer) else new.clause.head,
            )
            note = lessons.note(expert, about) if expert else ""
            program = editing.remove(program, [directive])
            if isinstance(new, Exemption):
                program = editing.add(program, [(new, None)], note)
            elif new.first != new.second:
                program = editing.prefer(program, new, note)
    return program


def _renewed(program: Program, clause: Clause) -> Clause:
    if not clause.assumed or program.sources(clause):
        return clause
    for rule in program.predicate(clause.head[0]).rules():
        assumed = tuple([_as_assumed(literal, rule) for literal in clause.assumed])
        if rule.covers(instance := Clause(clause.head, clause.body, assumed, clause.strict)):
            return instance
    return clause


def _as_assumed(literal: Lit, rule: Clause) -> Lit:
    """The literal with the local variables of the rule's `not` that it is an instance of."""
    for assumption in rule.assumed:
        binding: Binding = {}
        if match(opened(assumption), literal, binding):
            return tuple(substitute(assumption, binding))
    return literal
