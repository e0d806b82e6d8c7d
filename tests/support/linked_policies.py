"""Random policies over individuals that link to themselves, to each other and to shared groups.

Each maker takes a Random. Literals are strings, and a policy is grounded by trying every value, without delpasp.
"""

import re
from itertools import product
from typing import NamedTuple

from oracle import Ground, Rule, chain

CRITERIA = [("priority", "specificity")] * 5 + [
    ("specificity", "priority"),
    ("priority", "more_specific"),
    ("priority",),
    ("none",),
]
TESTS = {"{} > 1": lambda n: n > 1, "{} < 3": lambda n: n < 3}
SETTLED = [
    ("gg(X)", ["g(X)"]),
    ("gg(X)", ["h(X)", "k(X)"]),
    ("path(X, Y)", ["link(X, Y)"]),
    ("path(X, Z)", ["path(X, Y)", "link(Y, Z)"]),
]


class Template(NamedTuple):
    head: str
    body: tuple
    assumed: tuple = ()
    is_strict: bool = False

    def rule(self, **values):
        def filled(literal):
            return re.sub("[XYZ]", lambda found: str(values.get(found[0], found[0])), literal)

        return Rule(filled(self.head), frozenset(map(filled, self.body)), frozenset(map(filled, self.assumed)))


class Policy(NamedTuple):
    size: int
    facts: tuple
    rules: tuple
    outranks: tuple
    """Pairs of positions in `rules`."""
    criteria: tuple

    def text(self):
        statements = [
            *self.facts,
            *(f"#input {name}" for name in ("g/1", "h/1", "k/1", "link/2", "a/1", "b/1", "c/1", "d/1", "r/2")),
            *(f"r{n}: {one.rule().text('<-' if one.is_strict else '-<')}" for n, one in enumerate(self.rules)),
            *(f"r{higher} > r{lower}" for higher, lower in self.outranks),
            f"#criterion {', '.join(self.criteria)}",
        ]
        return "".join(f"{statement}.\n" for statement in statements)

    def ground(self):
        """None if two rules share an instance, for which the naive evaluator cannot rank them apart."""
        people = range(1, self.size + 1)
        facts = {*self.facts, *(test.format(n) for test, holds in TESTS.items() for n in people if holds(n))}
        every = [{one.rule(X=x, Y=y, Z=z) for x, y, z in product(people, repeat=3)} for one in self.rules]
        derivable = chain(facts, set().union(*every))
        live = [sorted((rule for rule in some if rule.body <= derivable), key=Rule.text) for some in every]
        strict, defeasible = (
            [rule for one, some in zip(self.rules, live, strict=True) if one.is_strict == wanted for rule in some]
            for wanted in (True, False)
        )
        if len(set(defeasible)) < len(defeasible):
            return None
        above = set(self.outranks)
        while new := {(a, d) for a, b in above for c, d in above if b == c} - above:
            above |= new
        outranks = tuple(pair for higher, lower in sorted(above) for pair in product(live[higher], live[lower]))
        return Ground(tuple(sorted(facts)), tuple(strict), tuple(defeasible), outranks, (), self.criteria)


def finished(rng, size, rules, outranks=None):
    people = range(1, size + 1)
    facts = [f"n({x})" for x in people]
    facts += [f"{name}({x})" for name in "ghk" for x in people if rng.random() < 0.6]
    facts += [f"link({x}, {y})" for x, y in product(people, people) if rng.random() < 1.3 / size]
    facts += [f"{rng.choice(('', '~'))}{rng.choice('abcd')}({rng.choice(people)})"] * (rng.random() < 0.15)
    rules = list({(one.rule(), one.is_strict): one for one in rules}.values()) if outranks is None else list(rules)
    if outranks is None:
        ranked = [n for n, one in enumerate(rules) if not one.is_strict]
        rng.shuffle(ranked)
        odds = rng.choice((0, 0.15, 0.5, 1))
        outranks = [(a, b) for n, a in enumerate(ranked) for b in ranked[n + 1 :] if rng.random() < odds]
    used = " ".join(literal for one in rules for literal in one.body)
    rules += [Template(head, tuple(body), (), True) for head, body in SETTLED if head.partition("(")[0] + "(" in used]
    return Policy(size, tuple(facts), tuple(rules), tuple(outranks), rng.choice(CRITERIA))


def evidence(rng, who, *counts):
    return [
        rng.choice(["g({})", "h({})", "k({})", "g({})", "gg({})", *TESTS]).format(rng.choice(who))
        for _ in range(rng.choice(counts))
    ]


def start(rng, odds=0.5):
    """A body that gives X its values, and maybe Y too, and the variables that it has."""
    if rng.random() < odds:
        return [rng.choice(["link(X, Y)"] * 4 + ["link(Y, X)", "path(X, Y)"])], "XYY"
    return [rng.choice(["n(X)", "g(X)", "h(X)", "k(X)"])], "X"


def tangled(rng, size=3):
    """Rules of either sign for a few predicates. Most rest on later ones, and some on any."""
    names, rules = "abcd"[: rng.randint(1, 4)], []
    signs = {name: rng.choice([("",), ("", "~"), ("", "", "~")]) for name in names} | {"a": ("", "~")}
    is_circular, strictness, negations = rng.random() < 0.2, rng.choice((0, 0, 0.25)), rng.choice((0, 0.3))

    def derived(lower, who):
        name = rng.choice(lower)
        return f"{rng.choice(signs[name])}{name}({rng.choice(who)})"

    for level, name in enumerate(names):
        lower = names if is_circular else names[level + 1 :]
        for _ in range(rng.randint(1, 3) + (level == 0)):
            body, who = start(rng)
            body += evidence(rng, who, 0, 0, 1, 2)
            body += [derived(lower, who) for _ in range(rng.choice((0, 1, 1, 2)) if lower else 0)]
            is_strict, assumed = rng.random() < strictness, []
            if not is_strict and rng.random() < negations:
                assumed = [
                    rng.choice(
                        [derived(lower or "d" * (name == "d") or names, who), "h(X)", "link(X, _)", f"{names[-1]}(_)"]
                    )
                ]
            rules.append(Template(f"{rng.choice(signs[name])}{name}(X)", tuple(body), tuple(assumed), is_strict))
    for one in rng.sample(rules, rng.choice((0, 0, 1, 2))):  # A narrower rule, which shares instances with the first.
        if "link(X, Y)" in one.body:
            who = rng.choice("X1")
            parts = (tuple(literal.replace("Y", who) for literal in part) for part in (one.body, one.assumed))
            rules.append(Template(one.head, *parts, one.is_strict))
    return finished(rng, size, rules)


def recursive(rng, size=3):
    """b spreads along the links, and c or a rule against it may stop it. There may be more above and below."""

    def flat(head, is_strict=False):
        body, who = start(rng, 0.15)
        return Template(head, (*body, *evidence(rng, who, 0, 1)), (), is_strict)

    def now_and_then(odds, *items):
        return list(items) if rng.random() < odds else []

    stop = rng.choice(["not", "not", "needs", "against", "mixed", "none"])

    def spread(body, is_strict=False):
        needs = now_and_then({"needs": 0.8, "mixed": 0.3}.get(stop, 0), rng.choice(["c(X)"] * 5 + ["~c(X)", "d(X)"]))
        assumed = now_and_then({"not": 0.8, "mixed": 0.4}.get(stop, 0), rng.choice(["c(X)"] * 5 + ["~c(X)", "d(X)"]))
        return Template("b(X)", (*body, *needs), tuple(assumed), is_strict and not assumed)

    rules = [spread(["g(X)"]), spread(["link(Y, X)", "b(Y)"], rng.random() < 0.1)]
    rules += [flat("~b(X)", rng.random() < 0.2) for _ in range(rng.choice((1, 2)) * (stop in ("against", "mixed")))]
    outranks = [
        pair for n in range(2, len(rules)) for pair in rng.choice([[(n, 0), (n, 1)]] * 3 + [[(0, n), (1, n)], [(n, 1)]])
    ]
    rules += [flat("c(X)"), flat("~c(X)"), flat("d(X)"), *now_and_then(0.3, flat("~d(X)"))]
    for head in ("c(X)", "~c(X)"):
        body, who = start(rng, 0.3)
        rules += now_and_then(
            0.25, Template(head, (*body, f"{rng.choice('dddc')}({rng.choice(who)})"), (), rng.random() < 0.15)
        )
    for head in ("a(X)", "~a(X)"):
        body, who = start(rng, 0.3)
        used = rng.choice(["b({})"] * 6 + ["~b({})", "c({})"]).format(rng.choice(who))
        uses = [Template(head, (*body, used)), Template(head, tuple(body), (used,)), flat(head)]
        rules += now_and_then(0.7, rng.choice(uses))
    outranks += now_and_then(0.3, (len(rules) - 1, len(rules) - 2))
    outranks = [pair for pair in outranks if not any(rules[n].is_strict for n in pair)]
    is_plain = len({(one.rule(), one.is_strict) for one in rules}) == len(rules)
    return finished(rng, size, rules, outranks if is_plain else None)


def paired(rng, size=3):
    """A predicate of two arguments, between one that rests on it and some that it rests on."""
    rules = []
    for _ in range(rng.randint(2, 4)):
        body = [rng.choice(["link(X, Y)", "link(Y, X)", "path(X, Y)"]), *evidence(rng, "XY", 0, 1, 2)]
        body += [rng.choice(["b(X)", "b(Y)", "r(Y, X)", "link(Y, X)"])] * (rng.random() < 0.5)
        rules.append(Template(rng.choice(["r(X, Y)", "r(X, Y)", "~r(X, Y)", "~r(Y, X)"]), tuple(body)))
    rules += [Template(head, ("n(X)", *evidence(rng, "X", 0, 1, 2))) for head in ("b(X)", "~b(X)")[: rng.randint(1, 2)]]
    for head in ("a(X)", "~a(X)"):
        uses = [(("r(X, Y)",), ()), (("r(X, Y)", "g(Y)"), ()), (("n(X)",), ("r(X, _)",)), (("r(X, X)",), ())]
        rules.append(Template(head, *rng.choice(uses)))
    return finished(rng, size, rules)


MAKERS = [tangled, recursive, paired]
