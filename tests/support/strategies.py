"""Random programs. Each maker takes a Random, and `programs(maker)` turns it into a Hypothesis strategy."""

import operator
import re
from functools import cache
from itertools import product
from random import Random
from typing import NamedTuple

from hypothesis import strategies as st
from oracle import Ground, Oracle, Rule, chain, complement

FACTS = ("u", "v", "w", "x")
CRITERIA = [("priority", "specificity"), ("specificity",), ("priority", "more_specific"), ("priority",), ("none",)]


class Drawn(Random):
    """Each choice is drawn from Hypothesis, which can so shrink a program: to first options, and no rare features."""

    def __init__(self, draw):
        super().__init__()
        self._draw = draw

    def _randbelow(self, count):
        return self._draw(_below(count))

    def random(self):
        return (99 - self._randbelow(100)) / 100


@cache
def _below(count):
    return st.sampled_from(range(count))


@st.composite
def programs(draw, maker):
    return maker(Drawn(draw))


CHOICES = programs(lambda rng: rng)
"""A Random for a test that goes on drawing as it runs."""


def signed(rng, atoms):
    return rng.choice(("", "~")) + rng.choice(atoms)


def some(rng, items, *sizes):
    return frozenset(rng.sample(list(items), min(len(items), rng.choice(sizes))))


def finished(rng, facts, strict, defeasible):
    """Make Π coherent, and add priorities, preferences and criteria."""
    strict, defeasible = list(dict.fromkeys(strict)), tuple(dict.fromkeys(defeasible))
    while not Oracle(Ground(tuple(facts), tuple(strict))).is_valid:
        (strict or facts).pop()
    ranked = rng.sample(defeasible, len(defeasible))
    pairs = [sorted(rng.sample(range(len(ranked)), 2)) for _ in range(rng.choice((0, 0, 2, 5)) * (len(ranked) > 1))]
    outranks = tuple(dict.fromkeys((ranked[higher], ranked[lower]) for higher, lower in pairs))
    program = Ground(tuple(facts), tuple(strict), defeasible, outranks, (), rng.choice(CRITERIA))
    if rng.random() < 0.2:
        arguments = [argument for argument in Oracle(program).arguments if argument[0]]
        rivals = [(a, b) for a in arguments for b in arguments if a[1] == f"~{b[1]}"]
        chosen = rng.sample(rivals, min(len(rivals), 3))
        program = program._replace(
            prefers=tuple((*[a, rng.choice(">>="), b][:: rng.choice((1, -1))],) for a, b in chosen)
        )
    return program


def tangled(rng, plain=False):
    """A few atoms that support and attack each other in any way. A plain one has only facts and defeasible rules."""
    atoms = "abcde"[: rng.randint(2, 5)]

    def body():
        return some(rng, FACTS, 0, 1, 1, 2) | {signed(rng, atoms) for _ in range(rng.choice((0, 0, 1, 1, 2)))}

    def rule():
        assumed = {signed(rng, atoms)} if not plain and rng.random() < 0.15 else set()
        return Rule(signed(rng, atoms), body() or frozenset("u" * plain), frozenset(assumed))

    strict = [
        Rule(signed(rng, atoms), body() or frozenset("v")) for _ in range(0 if plain else rng.choice((0, 1, 2, 4)))
    ]
    facts = [*FACTS[: rng.randint(3, 4)], *[signed(rng, atoms)] * (rng.random() < 0.2)]
    return finished(rng, facts, strict, [rule() for _ in range(rng.randint(4, 13))])


def layered(rng):
    """Several ways through each of a few steps, so many arguments share parts, and attacks that fall anywhere."""
    depth = rng.randint(2, 3)
    steps = [f"a{n}" for n in range(depth)] + [f"b{n}" for n in range(rng.randint(0, 2))]
    defeasible, strict = [], []
    for step in steps:
        below = {f"{step[0]}{int(step[1]) - 1}"} if step[1] != "0" else set()
        for _ in range(rng.choice((1, 2, 2, 3))):
            rule = Rule(step, some(rng, FACTS, 0, 1, 1, 2) | below)
            if below and rng.random() < 0.12:
                strict.append(rule)
            else:
                defeasible.append(rule._replace(assumed=frozenset([signed(rng, steps)] * (rng.random() < 0.08))))
    for _ in range(rng.randint(1, 4)):
        rule = Rule(f"~{rng.choice(steps)}", some(rng, FACTS, 0, 1, 2, 3) | some(rng, steps, 0, 1, 1))
        (strict if rule.body - set(FACTS) and rng.random() < 0.2 else defeasible).append(rule)
    return finished(rng, list(FACTS), strict, defeasible)


def feuding(rng, plain=False):
    """Each atom is attacked from a later one, which makes long lines."""
    atoms = "abcdefgh"[: rng.randint(6, 8)]
    defeasible, strict = [], []
    for n, atom in enumerate(atoms):
        evidence = some(rng, FACTS, 1)
        defeasible.append(Rule(atom, evidence))
        for later in atoms[n + 1 : n + 1 + rng.choice((1, 1, 1, 1, 2))]:
            assumed = frozenset([rng.choice(atoms)] * (not plain and rng.random() < 0.06))
            defeasible.append(
                Rule(f"~{atom}", frozenset([later]) | (evidence if rng.random() < 0.93 else set()), assumed)
            )
    if not plain and rng.random() < 0.3:
        strict.append(Rule(signed(rng, atoms), some(rng, atoms, 1, 2)))
    criteria = rng.choice([("specificity",), ("more_specific",), ("priority", "specificity")])
    return finished(rng, list(FACTS), strict, defeasible)._replace(criteria=criteria)


def crowded(rng):
    """Several arguments on each side of one claim, most of them answered by a more specific one of their own."""
    defeasible = []
    for evidence in FACTS[: rng.randint(2, 3)]:
        for head, more in (("p", set()), ("~p", {"x"}), ("p", {"x", "q"})):
            if rng.random() < (0.25 if "q" in more else 0.9):
                below = {f"m{evidence}"} if rng.random() < 0.2 else set()
                assumed = frozenset([signed(rng, ["mu", "mv", "q"])] * (rng.random() < 0.1))
                defeasible.append(Rule(head, frozenset({evidence} | more | below), assumed))
                defeasible += [Rule(one, frozenset([evidence])) for one in below]
    defeasible += [
        Rule(signed(rng, ["q", "q", "mu"]), some(rng, [*FACTS, "p", "~p"], 1)) for _ in range(rng.randint(1, 2))
    ]
    strict = [Rule(signed(rng, ["q", "mu"]), frozenset([signed(rng, ["mv", "mw", "p"])]))] * (rng.random() < 0.2)
    return finished(rng, list(FACTS), strict, defeasible)


def duelling(rng):
    """A few arguments on each side, compared at random, that share parts and may be incoherent together."""
    defeasible = [Rule(side, frozenset("u")) for side in ("m", "~m", "n")[: rng.randint(1, 3)]]
    parts = [rule.head for rule in defeasible]
    for head in ("p", "~p", "p", "~p", "p", "~p", "~n", "p", "~p")[: rng.randint(5, 9)]:
        defeasible.append(Rule(head, some(rng, FACTS, 1, 2) | some(rng, parts, 0, 0, 0, 1)))
    strict = [Rule(signed(rng, "pn"), some(rng, parts, 1, 2))] * (rng.random() < 0.2)
    program = finished(rng, list(FACTS), strict, defeasible)._replace(outranks=(), criteria=("none",))
    arguments, bias = Oracle(program).arguments, rng.choice((0.5, 0.85))
    rivals = [(a, b)[:: 1 if rng.random() < bias else -1] for a in arguments for b in arguments if a[1] == f"~{b[1]}"]
    return program._replace(prefers=tuple((a, ">", b) for a, b in rivals if a[0] and b[0] and rng.random() < 0.45))


def entangled(rng):
    """A duel whose arguments bring in premises of one strict rule, so that a side can clash only as a whole."""
    defeasible = [Rule(part, frozenset("u")) for part in ("k", "m", "n")]
    for head in ("p", "~p") * rng.randint(2, 4):
        evidence = some(rng, FACTS, 1, 2)
        defeasible.append(Rule(head, evidence | some(rng, "kmn", 0, 1, 1)))
    strict = [Rule(rng.choice(["~n", "~u", "p"]), frozenset("km"))]
    program = finished(rng, list(FACTS), strict, defeasible)
    arguments = Oracle(program).arguments
    rivals = [(a, b)[:: rng.choice((1, 1, -1))] for a in arguments for b in arguments if (a[1], b[1]) == ("p", "~p")]
    return program._replace(prefers=tuple((a, ">", b) for a, b in rivals if a[0] and b[0] and rng.random() < 0.4))


def any_ground(rng):
    return rng.choice((tangled, tangled, layered, layered, feuding, crowded, duelling, entangled))(rng)


class Schematic(NamedTuple):
    """A program with variables, and its naive grounding."""

    source: str
    ground: Ground
    dormant: set
    """The text of the instances that can never fire, which `ground` leaves out."""

    def text(self):
        return self.source


_TESTS = {"<": operator.lt, "\\=": operator.ne, "=": operator.eq, ">=": operator.ge}


def _holds(literal):
    if found := re.fullmatch(r"(\d) is (\d) mod 2 \+ 1", literal):
        return int(found[1]) == int(found[2]) % 2 + 1
    left, test, right = literal.split(" ")
    return _TESTS[test](int(left), int(right))


def instances(rule, constants):
    """Every instance whose built-ins hold."""
    for values in product(constants, repeat=3):
        table = str.maketrans(dict(zip("XYZ", values, strict=True)))
        body, assumed = (frozenset(literal.translate(table) for literal in part) for part in rule[1:])
        if all(_holds(literal) for literal in body if _is_built_in(literal)):
            yield Rule(rule.head.translate(table), body, assumed)


def _is_built_in(literal):
    return literal[0] in "123XYZ"


def _is_safe(rule):
    """Without this, excepting the instances over 1 and 2 would leave a clash for any term that a query brings."""
    bound = "".join(literal for literal in rule.body if literal[0] in "ef")
    return set(re.findall("[XYZ]", rule.text())) <= set(bound)


def with_variables(rng):
    """Joins, recursion, unbound variables, built-ins and an `#except`, over the constants 1 and 2."""
    constants = ["1", "2"]
    arity = {"p": 1, "q": 1, "r": 2, "s": 0, "e": 2, "f": 1}

    def literal(names, signs=("", "", "~"), terms="XXXYYZ1"):
        name = rng.choice(names)
        inside = ", ".join(rng.choice(terms) for _ in range(arity[name]))
        return rng.choice(signs) + name + f"({inside})" * bool(inside)

    def rule(may_assume):
        body = {literal("ef", [""])} if rng.random() < 0.7 else set()
        body |= {literal("pqrs") for _ in range(rng.choice((0, 0, 1, 1, 2)))}
        if rng.random() < 0.25:
            body.add(rng.choice([f"X {rng.choice(list(_TESTS))} {rng.choice('Y2')}", "Y is X mod 2 + 1"]))
        assumed = {literal("pqs")} if may_assume and rng.random() < 0.15 else set()
        head = literal("ppqqrs")
        local = str.maketrans({name: "_" for name in "XYZ" if name not in "".join([head, *body])})
        return Rule(head, frozenset(body), frozenset(one.translate(local) for one in assumed))

    while True:
        facts = ["g(1, 2)", *dict.fromkeys(literal("eef", [""], "12") for _ in range(rng.randint(2, 4)))]
        strict = list(dict.fromkeys(rule(False) for _ in range(rng.choice((0, 1, 1, 2)))))
        defeasible = list(dict.fromkeys(rule(True) for _ in range(rng.randint(3, 6))))
        grounded = [[one for each in rules for one in instances(each, constants)] for rules in (strict, defeasible)]
        built_ins = {literal for rules in grounded for one in rules for literal in one.body if _is_built_in(literal)}
        derivable = chain([*facts, *built_ins], [*grounded[0], *grounded[1]])
        live = [sorted({one for one in rules if one.body <= derivable}, key=Rule.text) for rules in grounded]
        if len(live[1]) <= 13 and len(live[0]) <= 5:
            break
    source = [*facts, *(one.text("<-") for one in strict), *(f"r{n}: {one.text()}" for n, one in enumerate(defeasible))]
    dormant = {
        one.text(arrow)
        for rules, arrow in zip(grounded, ("<-", "-<"), strict=True)
        for one in rules
        if not one.body <= derivable
    }
    for rules, arrow in zip(live, ("<-", "-<"), strict=True):
        if rules and rng.random() < 0.2 and (arrow == "-<" or all(map(_is_safe, strict))):
            source.append(f"#except {rules.pop(rng.randrange(len(rules))).text(arrow)}")
    outranks = ()
    if len(defeasible) > 1 and set(instances(defeasible[0], constants)).isdisjoint(instances(defeasible[1], constants)):
        source.append("r0 > r1")
        outranks = tuple(product(*(set(instances(one, constants)) for one in defeasible[:2])))
    criteria = rng.choice(CRITERIA)
    source.append(f"#criterion {', '.join(criteria)}")
    facts += [*built_ins, *(one.head for one in live[0] if not one.body)]
    ground = Ground(tuple(facts), tuple(one for one in live[0] if one.body), tuple(live[1]), outranks, (), criteria)
    return Schematic("".join(f"{statement}.\n" for statement in source), ground, dormant)


def queries(oracle):
    """Every atom that heads a rule or is a fact, less the built-ins."""
    program = oracle.program
    heads = [*program.facts, *(rule.head for rule in (*program.strict, *program.defeasible))]
    return sorted({min(head, complement(head)) for head in heads if not _is_built_in(head)})
