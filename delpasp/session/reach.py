"""Which ground literals a query can rest on, and which a change can affect. Both may be too many, never too few.

With `~risky(X) -< fused(X, Y), strong(Y).` and the fact `fused(acme, steel)`, the query `risky(acme)` rests on the
*goals* `fused(acme, _)` and `strong(steel)`. The other way round, a change to `strong(steel)` affects `~risky(acme)`
and no other company, since the rest of the body is joined with the facts.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from weakref import WeakSet

from delpasp.engine.dispute import Dispute
from delpasp.grounding.conditions import is_ready
from delpasp.knowledge.edits import Edits
from delpasp.knowledge.facts import goal_of
from delpasp.knowledge.outline import bound_variables, literals_read, tuple_rule
from delpasp.knowledge.program import Program, signature
from delpasp.knowledge.secrets import Signature
from delpasp.language import builtins
from delpasp.language.clauses import Clause
from delpasp.language.operators import AGGREGATES, BUILT_INS, COMPUTED
from delpasp.language.terms import (
    Binding,
    Lit,
    Var,
    complement,
    has_locals,
    is_ground,
    match,
    opened,
    opposite,
    substitute,
    unify,
    variables,
)
from delpasp.limits import check_time

LiteralTest = Callable[[Lit], bool]


def _never(_: Lit) -> bool:
    return False


class _RulesByCondition:
    """The rules of every version of one program that has been asked about, by their conditions.

    It only grows, so that the next version costs only its own changes. Each lookup checks the version in hand.
    """

    def __init__(self, program: Program) -> None:
        self.by_condition: dict[Lit | Signature, dict[Clause, None]] = {}
        """Under each ground condition, and under the signature of each other one."""
        self.by_signature: dict[Signature, dict[Clause, None]] = {}
        self.with_variables: dict[Clause, None] = {}
        self.versions: WeakSet[Program] = WeakSet()
        self.edits = Edits(program.text)
        """Those of the version that was indexed last."""
        self.add(rule for name in program.text.names_with_rules() for rule in program.text.predicate(name).rules())

    def __reduce__(self) -> tuple[object, ...]:
        """A pickled program goes without it."""
        return bool, ()

    def add(self, rules: Iterable[Clause]) -> None:
        for rule in rules:
            check_time()
            if not rule.is_ground:
                self.with_variables[rule] = None
            for condition in literals_read(rule.literals[1:]):
                is_plain = is_ground(condition) and not has_locals(condition)
                self.by_condition.setdefault(("", condition) if is_plain else signature(condition), {})[rule] = None
                self.by_signature.setdefault(signature(condition), {})[rule] = None


_INDEXING = threading.RLock()


def _indexed(
    program: Program, find: Callable[[_RulesByCondition], Iterable[Clause]], most: int | None = None
) -> list[Clause]:
    """The rules that a lookup finds and that the program has."""
    with _INDEXING:
        # It is kept on the text that the versions share. A weak table would never let go, as the edits refer to that.
        index = vars(program.text)["rule_index"] = vars(program.text).get("rule_index") or _RulesByCondition(program)
        if program not in index.versions:
            index.add(one for one in program.edits.since(index.edits)[0] if isinstance(one, Clause))
            index.edits = program.edits
            index.versions.add(program)
        found = []
        for rule in find(index):
            found += [rule] * bool(program.predicate(rule.head[0]).written(rule))
            if len(found) == most:
                break
        return found


def is_read(program: Program, literal: Lit) -> bool:
    """Whether a rule has a condition of the literal's predicate, with either sign."""
    return bool(_indexed(program, lambda index: index.by_signature.get(signature(literal), ()), most=1))


def _readers(program: Program, literal: Lit) -> list[Clause]:
    if not is_ground(literal):
        return _indexed(program, lambda index: index.by_signature.get(signature(literal), ()))
    keys = ("", literal), signature(literal)
    return _indexed(program, lambda index: (rule for key in keys for rule in index.by_condition.get(key, ())))


def ranging_rules(program: Program) -> list[Clause]:
    """The rules with a variable that neither the query nor the body binds, so that any new term can matter."""
    found = []
    for rule in _indexed(program, lambda index: index.with_variables):
        given = () if rule.strict and rule.body else variables(rule.head)
        if not bound_variables(rule.body, program.outline.open, given).issuperset(variables(*rule.literals)):
            found.append(rule)
    return found


def meets_strict_rules(program: Program, literal: Lit) -> bool:
    """Whether a strict rule or an aggregate may read the literal, or a strict rule may derive it or its complement."""
    name, outline = literal[0], program.outline
    is_derived = program.predicate(name).has_strict_rules or program.predicate(opposite(name)).has_strict_rules
    return is_derived or name in outline.feeds or name in outline.counted


def _join(
    dispute: Dispute,
    conditions: Sequence[Lit],
    binding: Binding,
    visit: Callable[[Lit], object] = _never,
    is_late: LiteralTest = _never,
    is_hidden: LiteralTest = _never,
) -> Iterator[Binding]:
    """The ways to satisfy some conditions, with a `visit` to each as it is tried.

    A condition that `is_late` waits for others that are as well bound. Aggregates, hidden conditions and those whose
    inputs stay unknown are taken to hold, and bind nothing.
    """
    program = dispute.program

    def cost(one: Lit) -> tuple[bool, ...]:
        is_blind = one[0] in AGGREGATES or is_hidden(one) or not is_ready(program, one)
        if is_blind or one[0] in BUILT_INS:
            return (is_blind,)
        is_linked = any(map(is_ground, one[1:]))
        return False, not is_ground(one), not is_linked, is_late(one), program.predicate(one[0]).has_rules

    pending = [([substitute(one, binding) for one in conditions], binding)]
    while pending:
        check_time()
        remaining, binding = pending.pop()
        if not remaining:
            yield binding
            continue
        condition = min(remaining, key=cost)
        rest = [one for one in remaining if one is not condition]
        found: Iterable[Lit] = [condition]
        if condition[0] not in BUILT_INS:
            visit(condition)
        if cost(condition) == (False,):
            with suppress(builtins.Undefined):
                found = builtins.solve(condition)
        elif not cost(condition)[0]:
            found = dispute.derivable(condition)
        for literal in found:
            more: Binding = {}
            if literal is condition or match(condition, literal, more):
                extended = {variable: substitute(term, more) for variable, term in binding.items()} | more
                pending.append(([substitute(one, more) for one in rest], extended))


def _goal(literal: Lit) -> Lit:
    """The literal with a variable that no rule has in place of each argument that is not known."""
    terms = opened(literal)
    return tuple([term if is_ground(term) else Var(f"_#goal{n}") for n, term in enumerate(terms)])


def _rules_for(program: Program, goal: Lit) -> Iterator[tuple[Clause, Binding]]:
    predicate = program.predicate(goal[0])
    ground = predicate.ground_rules(goal_of(goal))
    for rule in (*ground, *predicate.schematic):
        if (binding := unify([(goal, rule.head)])) is not None:
            yield rule, binding


def _uses(program: Program, goal: Lit) -> Iterator[tuple[Clause, list[Lit], Binding]]:
    """Each rule with a condition that the goal fits, the rest of its body, and what that binds."""
    for rule in _readers(program, goal):
        places = [(one, [other for other in rule.body if other is not one]) for one in rule.literals[1:]]
        for aggregate in (tuple_rule(one) for one in rule.body if one[0] in AGGREGATES):
            inner = literals_read(aggregate.literals[1:])
            places += [(one, [*rule.body, *(other for other in aggregate.body if other is not one)]) for one in inner]
        for condition, rest in places:
            if condition[0] == goal[0] and (binding := unify([(goal, opened(condition))])) is not None:
                yield rule, rest, binding


def goals_of(
    query: Lit, program: Program, dispute: Dispute, is_late: LiteralTest = _never, is_hidden: LiteralTest = _never
) -> list[Lit]:
    """The goals that the answer to a query, or the value of an aggregate, can rest on.

    The rules are the program's, and the facts are the dispute's. Nothing that `is_hidden` is looked up.
    """
    goals: list[Lit] = []
    seen: set[Lit] = set()

    def join(conditions: Sequence[Lit], binding: Binding, assumed: Sequence[Lit]) -> None:
        for solution in _join(dispute, conditions, binding, visit, is_late, is_hidden):
            for literal in assumed:
                visit(substitute(literal, solution))

    def visit(literal: Lit) -> None:
        if literal[0] in AGGREGATES:
            inner = tuple_rule(literal)
            join(inner.body, {}, inner.assumed)
        elif literal[0] not in BUILT_INS and (goal := _goal(literal)) not in seen:
            seen.add(goal)
            goals.append(goal)

    visit(query)
    for goal in goals:
        for rule, binding in _rules_for(program, goal):
            join(rule.body, binding, rule.assumed)
        if not is_ground(goal) and not is_hidden(goal):
            for instance in dispute.derivable(goal) if is_ready(program, goal) else ():
                visit(instance)
            continue
        visit(complement(goal))
        # What follows strictly from a literal is open to attack too, unless the literal needs no argument.
        if goal[0] in program.outline.feeds and (
            is_hidden(goal) or (any(dispute.derivable(goal)) and not dispute.is_strict(goal))
        ):
            for rule, rest, binding in _uses(program, goal):
                if rule.strict:
                    join(rest, binding, [rule.head])
    return goals


def consequences(literal: Lit, dispute: Dispute) -> Iterator[Lit]:
    """The heads of the rules that can use a ground literal, in any condition. One may keep a variable."""
    for rule, rest, binding in _uses(dispute.program, literal):
        yield from (substitute(rule.head, solution) for solution in _join(dispute, rest, binding))


def strict_premises(literal: Lit, dispute: Dispute) -> Iterator[Lit]:
    """What needs an argument, and gives a ground literal by a strict rule. An attack on the literal falls on it."""
    has_any = dispute.program.predicate(literal[0]).has_strict_rules
    for rule, binding in _rules_for(dispute.program, literal) if has_any else ():
        for solution in _join(dispute, rule.body, binding) if rule.strict else ():
            premises = (substitute(one, solution) for one in rule.body if one[0] not in COMPUTED)
            yield from (one for one in premises if not (is_ground(one) and dispute.is_strict(one)))
