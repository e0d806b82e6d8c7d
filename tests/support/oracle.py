"""A naive evaluator, written straight from the definitions. It shares no code with delpasp.

Literals are strings, spelled as delpasp prints them. An argument is a pair of a set of rules and a claim.
"""

import re
from functools import cache
from itertools import combinations
from typing import NamedTuple


class Rule(NamedTuple):
    head: str
    body: frozenset = frozenset()
    assumed: frozenset = frozenset()

    def text(self, arrow="-<"):
        conditions = [*sorted(self.body), *(f"not {literal}" for literal in sorted(self.assumed))]
        return f"{self.head} {arrow} {', '.join(conditions) or 'true'}"


class Ground(NamedTuple):
    """A ground program. `outranks` holds pairs of rules, and `prefers` holds (argument, relation, argument)."""

    facts: tuple = ()
    strict: tuple = ()
    defeasible: tuple = ()
    outranks: tuple = ()
    prefers: tuple = ()
    criteria: tuple = ("priority", "specificity")

    def text(self):
        labels = {rule: f"r{n}" for n, rule in enumerate(self.defeasible) if any(rule in p for p in self.outranks)}
        statements = [
            *self.facts,
            *(rule.text("<-") for rule in self.strict),
            *(f"{labels[rule]}: {rule.text()}" if rule in labels else rule.text() for rule in self.defeasible),
            *(f"{labels[higher]} > {labels[lower]}" for higher, lower in self.outranks),
            *(f"#prefer {spelled(a)} {relation} {spelled(b)}" for a, relation, b in self.prefers),
            f"#criterion {', '.join(self.criteria)}",
        ]
        return "".join(f"{statement}.\n" for statement in statements)


def spelled(argument):
    rules, claim = argument
    return f"{claim} {{{'; '.join(sorted(rule.text() for rule in rules))}}}"


def rule_of(clause):
    """A ground delpasp clause as a Rule."""
    text = re.sub(r'"(\d{4}-\d\d-\d\d)"', r"\1", str(clause)).replace(" <- ", " -< ")
    head, _, rest = text.partition(" -< ")
    conditions, depth = [""], 0
    for character in rest:
        depth += (character in "([{") - (character in ")]}")
        conditions += [""] * (character == "," and not depth)
        conditions[-1] += character
    conditions = {condition.strip(", ") for condition in conditions} - {"", "true"}
    assumed = {condition for condition in conditions if condition.startswith("not ")}
    return Rule(head, frozenset(conditions - assumed), frozenset(condition[4:] for condition in assumed))


def argument_of(argument):
    """A delpasp argument as a pair."""
    return frozenset(map(rule_of, argument.rules)), str(argument.claim)


def complement(literal):
    return literal[1:] if literal.startswith("~") else f"~{literal}"


@cache
def denies(literal, assumption):
    """A variable that is left in an assumption is local to it, and stands for any number or plain constant."""
    seen = set()

    def local(found):
        name, is_new = found[0], found[0] not in seen
        seen.add(name)
        return r"\w+" if name == "_" else rf"(?P<{name}>\w+)" if is_new else f"(?P={name})"

    return bool(re.fullmatch(re.sub(r"\b(_|[A-Z]\w*)\b", local, re.escape(assumption)), literal))


def is_denied(rule, literals):
    return any(denies(literal, assumption) for assumption in rule.assumed for literal in literals)


def chain(known, rules):
    known = set(known)
    while new := {rule.head for rule in rules if rule.body <= known} - known:
        known |= new
    return known


def subsets(items):
    items = list(items)
    return (frozenset(chosen) for size in range(len(items) + 1) for chosen in combinations(items, size))


def is_contradictory(literals):
    return any(complement(literal) in literals for literal in literals)


class Oracle:
    def __init__(self, program):
        self.program = program
        for method in ("closure", "compare", "defeat", "disagree"):
            setattr(self, method, cache(getattr(self, method)))
        self.outranks = set(program.outranks)
        while new := {(a, d) for a, b in self.outranks for c, d in self.outranks if b == c} - self.outranks:
            self.outranks |= new
        self.is_valid = self.is_coherent(frozenset())
        self.arguments = sorted(self._arguments(), key=spelled) if self.is_valid else []

    def closure(self, rules):
        return chain(self.program.facts, [*self.program.strict, *rules])

    def is_coherent(self, rules):
        closure = self.closure(rules)
        return not is_contradictory(closure) and not any(is_denied(rule, closure) for rule in rules)

    def _arguments(self):
        """Every rule of an argument fires, so only the sets that can be built up one firing rule at a time matter."""
        level = {frozenset()}
        while level:
            for rules in level:
                for claim in self.closure(rules):
                    if not any(claim in self.closure(rules - {rule}) for rule in rules):
                        yield rules, claim
            larger = {
                rules | {rule}
                for rules in level
                for rule in self.program.defeasible
                if rule.body <= self.closure(rules) and rule.head not in self.closure(rules)
            }
            level = set(filter(self.is_coherent, larger))

    def priority(self, a, b):
        return any((higher, lower) in self.outranks for higher in a[0] for lower in b[0])

    def specificity(self, a, b, with_tokens=False):
        def rewritten(rule):
            tokens = {f"not {literal}" for literal in rule.assumed} or (set() if rule.body else {f"true {rule.head}"})
            return Rule(rule.head, rule.body | tokens) if with_tokens else rule

        own, other, strict = [*map(rewritten, a[0])], [*map(rewritten, b[0])], list(self.program.strict)
        tokens = {literal for rule in own for literal in rule.body if literal.startswith(("not ", "true "))}
        useful = {literal for rule in own + strict for literal in rule.body}
        return all(
            b[1] in chain(activation, strict + other)
            for activation in subsets((self.closure(a[0]) | tokens) & useful)
            if a[1] in chain(activation, strict + own) and a[1] not in chain(activation, strict)
        )

    def factual(self, a, _):
        return a[1] not in chain((), [*self.program.strict, *(rule for rule in a[0] if not rule.assumed)])

    def compare(self, a, b):
        for first, relation, second in self.program.prefers:
            if {first, second} == {a, b}:
                return relation if first == a or relation == "=" else "<"
        tests = {
            "priority": [self.priority],
            "specificity": [self.specificity],
            "more_specific": [self.factual, lambda a, b: self.specificity(a, b, with_tokens=True)],
            "none": [],
        }
        for test in (test for criterion in self.program.criteria for test in tests[criterion]):
            if test(a, b) != test(b, a):
                return ">" if test(a, b) else "<"
        return "="

    def disagree(self, p, q):
        return is_contradictory(chain([*self.program.facts, p, q], self.program.strict))

    def points(self, attacker, target):
        subs = [sub for sub in self.arguments if sub[0] and sub[0] <= target[0]]
        return [sub for sub in subs if self.disagree(sub[1], attacker[1])]

    def defeat(self, attacker, target):
        if not attacker[0]:
            return None
        comparisons = {self.compare(attacker, point) for point in self.points(attacker, target)}
        if ">" in comparisons or any(is_denied(rule, [attacker[1]]) for rule in target[0]):
            return "proper"
        return "blocking" if "=" in comparisons else None

    def extends(self, line, attacker):
        kind = self.defeat(attacker, line[-1])
        return (
            kind is not None
            and not any(attacker[0] <= earlier[0] for earlier in line)
            and (kind == "proper" or len(line) < 2 or self.defeat(line[-1], line[-2]) == "proper")
            and self.is_coherent(attacker[0].union(*(earlier[0] for earlier in line[len(line) % 2 :: 2])))
        )

    def children(self, line):
        return [argument for argument in self.arguments if self.extends(line, argument)]

    def mark(self, line):
        return "D" if any(self.mark([*line, child]) == "U" for child in self.children(line)) else "U"

    def size(self, line):
        return 1 + sum(self.size([*line, child]) for child in self.children(line))

    def arguments_for(self, literal):
        return [argument for argument in self.arguments if argument[1] == literal]

    def is_warranted(self, literal):
        return any(self.mark([argument]) == "U" for argument in self.arguments_for(literal))

    def answer(self, literal):
        if self.is_warranted(literal):
            return "yes"
        return "no" if self.is_warranted(complement(literal)) else "undecided"

    def argued_atoms(self):
        return sorted({claim.lstrip("~") for _, claim in self.arguments})
