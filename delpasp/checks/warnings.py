"""What is legal in a program but usually a slip.

>>> import delpasp
>>> for notice in warnings(delpasp.parse("flies(X) -< bird(X), not bird(X).").program):
...     print(notice)
<text>:1:1: warning: this rule can never fire, because it needs bird(X) and also assumes `not bird(X)`
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise

from delpasp.errors import LimitError, Notice, Place
from delpasp.grounding.builtins import Undefined, compare
from delpasp.knowledge.guards import is_kept, is_private
from delpasp.knowledge.policy import Policy
from delpasp.knowledge.program import Program, signature
from delpasp.language.clauses import Clause
from delpasp.language.directives import Guard, Priority
from delpasp.language.source import Span, place_of
from delpasp.language.spelling import spell
from delpasp.language.terms import (
    BUILT_INS,
    Lit,
    Term,
    Var,
    complement,
    is_ground,
    opposite,
    substitute,
    subterms,
    unify,
    variables,
)
from delpasp.language.tokens import TOKEN
from delpasp.limits import check_time

Signed = tuple[str, int]
"""A signed name and an arity."""


def warnings(program: Program, is_whole: bool = True) -> list[Notice]:
    """Every warning, in the order of the text.

    If some statements could not be read the program is not whole, and nothing is said about what it seems to lack.
    """
    rules = [rule for predicate in program.predicates() for rule in predicate.rules()]
    samples = _sample_facts(program)
    found = [*_arities(program, rules, samples), *program.policy.unused_priorities()]
    for rule in rules:
        check_time()
        found += *_variables(rule), *_only_assumed(rule)
        if reason := _obstacle(rule):
            found.append(Notice(f"this rule can never fire, because {reason}", place_of(rule.span)))
    if is_whole:
        found += [*_circles(program, rules, samples), *_priorities(program, rules), *_guards(program, rules, samples)]
    return sorted(dict.fromkeys(found), key=lambda notice: position(program, notice.place))


def unmatched_secrets(program: Program) -> list[Notice]:
    """The warnings for each `#private` that matches nothing, which are too important to wait for a check."""
    rules = [rule for predicate in program.predicates() for rule in predicate.rules()]
    return [notice for notice in _guards(program, rules, _sample_facts(program)) if "`#private" in notice.message]


def position(program: Program, place: Place | None) -> tuple[bool, str, int, int]:
    """A sort key that follows the program's text, and then its tables."""
    return (place.file != program.written.source.name, *place[:3]) if place else (True, "", 0, 0)


def _signed(literal: Lit) -> Signed:
    return literal[0], len(literal) - 1


def _sample_facts(program: Program) -> dict[Signed, Lit]:
    """One ground fact for each signed name and arity. For an empty table it is made up."""
    samples: dict[Signed, Lit] = {}
    for name in program.names_with_facts():
        check_time()
        for block in program.predicate(name).blocks:
            if block.table and block.table.arity >= 0:
                made_up = (name, *[""] * block.table.arity)
                samples.setdefault(_signed(made_up), next(iter(block.rows), made_up))
            else:
                for length in set(map(len, block.rows)):
                    samples.setdefault((name, length - 1), next(row for row in block.rows if len(row) == length))
    return samples


def _only_assumed(rule: Clause) -> Iterator[Notice]:
    for literal in rule.assumed:
        if not set(variables(literal)) <= set(variables(rule.head, *rule.body)):
            message = (
                f"`not {spell(literal)}` holds if the literal fails for any one term; to say that it fails for all"
            )
            yield Notice(
                f"{message}, derive a predicate without that variable and put `not` before it", place_of(rule.span)
            )


def _variables(rule: Clause) -> Iterator[Notice]:
    if rule.is_ground:
        return
    if rule.is_fact:
        advice = "if it belongs to the rule before it, put a comma for that dot; a constant starts in lower case"
        yield Notice(f"the fact {rule} has a variable, so it holds for every term; {advice}", place_of(rule.span))
        return
    counts = Counter(term.name for term in subterms(rule.literals) if type(term) is Var)
    lonely = {name for name, count in counts.items() if count == 1 and name[0] != "_"}
    for name, place in _variable_places(rule.span, lonely) if lonely else ():
        yield Notice(
            f"the variable {name} is used only once; check its spelling, or write _{name} if that is meant", place
        )


def _variable_places(span: Span | None, names: set[str]) -> Iterable[tuple[str, Place | None]]:
    """Where each of the variables stands. A predicate or a label may be spelled like one."""
    places: dict[str, Place | None] = dict.fromkeys(sorted(names), place_of(span))
    if span:
        tokens = TOKEN.finditer(span.source.text, span.start, span.end)
        for token, following in pairwise(tokens):
            if token[1] in names and following[1] not in ("(", ":"):
                places[token[1]] = span.source.place(token.start(1))
    return places.items()


def _obstacle(rule: Clause) -> str | None:
    """Why the rule gives nothing, whatever the rest of the program says."""
    tests = [literal for literal in rule.body if literal[0] in BUILT_INS]
    if tests:
        try:
            equal = unify(test[1:] for test in tests if test[0] == "=")
        except LimitError as error:
            return error.message
        if equal is None:
            return "the two sides of its `=` cannot be made equal"
        if reason := _failing_test(tests, [substitute(test, equal) for test in tests]):
            return reason
        rule = rule.substitute(equal)
    needed = set(rule.body)
    for literal in rule.body:
        if literal[0][0] == "~" and complement(literal) in needed:
            return f"it needs both {spell(complement(literal))} and {spell(literal)}"
    for literal in rule.assumed:
        if literal in needed or literal == rule.head:
            verb = "needs" if literal in needed else "concludes"
            return f"it {verb} {spell(literal)} and also assumes `not {spell(literal)}`"
    if rule.head in needed:
        return f"it needs its own conclusion, {spell(rule.head)}"
    if not rule.strict and complement(rule.head) in needed:
        return f"it needs {spell(complement(rule.head))}, the opposite of its conclusion"
    return None


def _failing_test(written: Sequence[Lit], tests: Sequence[Lit]) -> str | None:
    """A built-in that is false as it stands, or two that leave no number between them."""
    lower: dict[Term, tuple[Term, bool, str]] = {}
    upper: dict[Term, tuple[Term, bool, str]] = {}
    for original, test in zip(written, tests, strict=True):
        operator, left, right = test
        text = f"`{spell(original)}`"
        if is_ground(test):
            try:
                if not compare(test):
                    return f"{text} is false"
            except (Undefined, LimitError) as error:
                return str(error)
        elif left == right and operator in ("<", ">", "\\="):
            return f"{text} is false"
        elif operator in ("<", "=<", ">", ">="):
            small, large = (left, right) if "<" in operator else (right, left)
            is_strict = "=" not in operator
            if _is_number(small):
                lower[large] = max(bound := (small, is_strict, text), lower.get(large, bound))
            elif _is_number(large):
                upper[small] = min(bound := (large, not is_strict, text), upper.get(small, bound))
    for term, (low, excludes_low, first) in lower.items():
        if term in upper:
            high, includes_high, second = upper[term]
            if low > high or (low == high and (excludes_low or not includes_high)):
                return f"{first} and {second} exclude each other"
    return None


def _is_number(term: Term) -> bool:
    return not isinstance(term, str | tuple | Var)


def _circles(program: Program, rules: Sequence[Clause], samples: dict[Signed, Lit]) -> Iterator[Notice]:
    """Rules that depend on a cycle which nothing starts. A predicate that heads no clause may yet be given."""
    heads = {_signed(rule.head) for rule in rules if rule.head[0] not in program.functions} - samples.keys()
    waiting: dict[Signed, list[int]] = {}
    lacking = []
    for number, rule in enumerate(rules):
        needs = heads.intersection(map(_signed, rule.body))
        lacking.append(len(needs))
        for need in needs:
            waiting.setdefault(need, []).append(number)
    ready = [number for number, count in enumerate(lacking) if not count]
    for number in ready:
        for other in waiting.pop(_signed(rules[number].head), ()):
            lacking[other] -= 1
            if not lacking[other]:
                ready.append(other)
    for rule, count in zip(rules, lacking, strict=True):
        if count and not _obstacle(rule):
            name, arity = next(need for need in map(_signed, rule.body) if need in waiting)
            reason = f"every rule for {name}/{arity} depends on a cycle that nothing starts; add a fact or a base case"
            yield Notice(f"this rule can never fire, because {reason}", place_of(rule.span))


def _arities(program: Program, rules: Sequence[Clause], samples: dict[Signed, Lit]) -> Iterator[Notice]:
    used = {signature(literal) for rule in rules for literal in rule.literals if literal[0] not in BUILT_INS}
    used.update(map(signature, samples.values()))
    counts = Counter(name for name, _ in used)
    places: dict[str, list[tuple[Place | None, int]]] = {name: [] for name, count in counts.items() if count > 1}
    for rule in rules if places else ():
        for name, arity in map(signature, rule.literals):
            if name in places:
                places[name].append((place_of(rule.span), arity))
    for fact in samples.values():
        name, arity = signature(fact)
        if name in places:
            tables = [block.table for block in program.predicate(fact[0]).blocks if block.table]
            empty = next((Place(table.name, 0) for table in tables if table.arity == arity), None)
            places[name].append((program.place(Clause(fact)) or empty, arity))
    for name, uses in places.items():
        firsts: dict[int, Place | None] = {}
        for place, arity in sorted(uses, key=lambda use: position(program, use[0])):
            firsts.setdefault(arity, place)
        (usual, where), *others = firsts.items()
        for arity, place in others:
            message = f"{name} has {arity} argument{'s' * (arity != 1)} here, but {usual} at {where or 'its first use'}"
            yield Notice(f"{message}; those are two unrelated predicates", place)


def _priorities(program: Program, rules: Sequence[Clause]) -> Iterator[Notice]:
    policy = program.policy
    heads = {rule.head[0] for rule in policy.ranks}
    known = {rule for rule in rules if rule.head[0] in heads}
    for priority, span in policy.settings.items():
        for side in priority if isinstance(priority, Priority) else ():
            rule = policy.labels.get(side) if isinstance(side, str) else side
            if rule and rule.strict:
                kind = "a fact" if rule.is_fact else "a strict rule"
                message = f"`{side}` is {kind}, which no priority makes stronger or weaker; rank rules that have `-<`"
                yield Notice(message, place_of(span))
            elif rule and rule not in known:
                message = f"no rule matches `{rule}`, so it takes no priority; write it as it stands in the program"
                yield Notice(message, place_of(span))


def _guards(program: Program, rules: Sequence[Clause], samples: dict[Signed, Lit]) -> Iterator[Notice]:
    policy = program.policy
    names = {guard.target[0].lstrip("~") for guard in policy.guards}
    uses: dict[str, dict[Lit | None, list[Clause]]] = {name: {} for name in names}
    for clause in chain(map(Clause, samples.values()), rules) if names else ():
        for literal in clause.literals:
            if (name := literal[0].lstrip("~")) in names:
                uses[name].setdefault(literal if is_ground(literal) else None, []).append(clause)
    for guard in policy.guards:
        check_time()
        if guard.arity is None and len(guard.target) == 1 and guard.target[0] in policy.labels:
            continue
        covers, alone = is_kept if guard.directive == "keep" else is_private, Policy((), {guard: None})
        alike = uses[guard.target[0].lstrip("~")]
        if not any(covers(alone, clause) for clause in _candidates(program, guard, alike)):
            effect = "keeps" if guard.directive == "keep" else "hides"
            message = f"`{guard}` matches no label and no clause, so it {effect} nothing; {_mend(guard, alike)}"
            yield Notice(message, place_of(policy.settings[guard]))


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
