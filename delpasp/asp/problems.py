"""The input of each encoding. Literals and rules are numbered afresh, so that problems of one shape read the same."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from delpasp.asp.solver import Atom, Model, Solver, solve
from delpasp.grounding.cone import Cone

_MINIMAL = ("--heuristic=Domain", "--enum-mode=domRec")
_FIRST = ("--heuristic=Berkmin",)  # The default heuristic is quadratic on long chains of choices.
_SMALLEST = ("--opt-strategy=usc", "--heuristic=Berkmin")


class Numbering(dict[int, int]):
    def __missing__(self, key: int) -> int:
        number = self[key] = len(self)
        return number


RegionParts = tuple[frozenset[int], frozenset[int], int | None]
"""The rules that some arguments all have, those that none has, and perhaps a literal that their closures hold."""
Names = Mapping[int, object]
"""What each literal or rule is called in the facts. It gives a name to whatever it is asked about."""


def _rule_facts(cone: Cone, role: str, rules: Iterable[int], literals: Names, names: Names) -> Iterator[str]:
    """Rules in a role, such as `strict`. A rule's body is written when the rule is first named."""
    for rule in rules:
        is_new = rule not in names
        name = names[rule]
        yield f"{role}({name},{literals[cone.head[rule]]})."
        if is_new:
            yield from [f"body({name},{literals[part]})." for part in cone.needs[rule]]
            if not cone.strict[rule]:
                yield f"defeasible({name})."


def _clash_facts(cone: Cone, literals: Names) -> Iterator[str]:
    """How the literals that have been named so far contradict each other, or Π."""
    seen = set()
    for literal, name in literals.items():
        seen.add(literal)
        if literal ^ 1 not in literals:
            if cone.is_strict_truth[literal ^ 1]:
                yield f"refuted({name})."
        elif literal ^ 1 not in seen:
            yield f"opposite({name},{literals[literal ^ 1]})."


def argument_facts(
    cone: Cone, rules: Sequence[int], consequences: Sequence[int], literals: Names, names: Names
) -> list[str]:
    """The input of `arguments.lp`, less the claim: the rules to choose from, and the strict rules that lead on."""
    facts = [*_rule_facts(cone, "rule", rules, literals, names)]
    facts += _rule_facts(cone, "strict", consequences, literals, names)
    for rule in rules:
        facts += [f"assumes({names[rule]},{literals[one]})." for one in cone.assumed[rule] if one in literals]
    return [*facts, *_clash_facts(cone, literals)]


class ArgumentProblem:
    """`arguments.lp` for a claim, the rules that may derive it, and the strict rules that lead on from those."""

    def __init__(self, cone: Cone, claim: int, rules: Sequence[int], consequences: Sequence[int]) -> None:
        self.literals, self.rules = Numbering(), Numbering()
        self.facts = f"claim({self.literals[claim]})."
        self.facts += "".join(argument_facts(cone, rules, consequences, self.literals, self.rules))
        self._by_number = list(self.rules)

    def decode(self, model: Model) -> frozenset[int]:
        return frozenset(map(self._by_number.__getitem__, model))

    def derivations(self, limit: int, minimal: bool) -> list[frozenset[int]]:
        """The defeasible rules of up to so many derivations, or of only the minimal ones."""
        encodings, options = (("arguments", "minimal"), _MINIMAL) if minimal else (("arguments",), _FIRST)
        return list(dict.fromkeys(map(self.decode, solve(encodings, self.facts, limit, options))))

    def opened(self, smallest: bool = False) -> ArgumentSolver:
        return ArgumentSolver(self, smallest)


class ArgumentSolver:
    """A problem that stays open, so that each scan can rule out regions of its own and ask again."""

    def __init__(self, problem: ArgumentProblem, smallest: bool) -> None:
        self._problem = problem
        self._smallest = smallest
        encodings, options = (("arguments", "smallest"), _SMALLEST) if smallest else (("arguments",), _FIRST)
        self._solver = Solver(encodings, problem.facts, options)
        self._guards: dict[object, tuple[int, int]] = {}
        self._known = 0

    def derivations(
        self, known: Sequence[frozenset[int]], scan: object, regions: Sequence[RegionParts], limit: int
    ) -> list[frozenset[int]]:
        """Derivations that contain no known argument and lie in none of the scan's regions. Both lists only grow."""
        combinations = [self._combination((rules, frozenset(), None), None) for rules in known[self._known :]]
        self._known = len(known)
        assumptions = []
        if regions:
            guard, done = self._guards.get(scan) or (self._solver.new_guard(), 0)
            self._guards[scan] = guard, len(regions)
            combinations += [self._combination(region, guard) for region in regions[done:]]
            assumptions = [guard, *(-other for other, _ in self._guards.values() if other != guard)]
        elif self._guards:
            assumptions = [-other for other, _ in self._guards.values()]
        self._solver.forbid(combinations)
        if self._smallest:
            return list(map(self._problem.decode, self._solver.models(0, assumptions)[-1:]))
        return list(map(self._problem.decode, self._solver.models(limit, assumptions)))

    def _combination(self, region: RegionParts, guard: int | None) -> tuple[list[Atom], list[Atom], int | None]:
        rules, literals = self._problem.rules, self._problem.literals
        used, unused, holds = region
        true = [("step", rules.get(rule, -1)) for rule in used]
        if holds is not None:
            true.append(("closure", literals.get(holds, -1)))
        return true, [("step", rules[rule]) for rule in unused if rule in rules], guard


def attackers(cone: Cone, point: Iterable[int], candidates: Sequence[int], rules: Iterable[int]) -> list[int]:
    """`attacks.lp`: the candidates that disagree with a point and its consequences, through these strict rules."""
    literals = Numbering()
    facts = [*(f"point({literals[one]})." for one in point), *(f"candidate({literals[one]})." for one in candidates)]
    facts += _rule_facts(cone, "strict", rules, literals, Numbering())
    found = {model[0] for model in solve(("attacks",), "".join([*facts, *_clash_facts(cone, literals)]), 0)}
    return [one for one in candidates if literals[one] in found]


Steps = Sequence[tuple[int, int, Collection[int]]]
Side = tuple[int, Steps, Steps]
"""One side of a comparison: a claim, and (rule, head, body) for the defeasible and strict rules that lead to it."""


def counter_example(a: Side, candidates: Iterable[int], b: Side) -> list[int] | None:
    """`specificity.lp`: candidates that activate `a` and not `b`, or None if `a` is at least as specific."""
    literals, numbers = Numbering(), Numbering()
    facts = [f"candidate({literals[one]})." for one in candidates]
    for side, (claim, defeasible, strict) in {"a": a, "b": b, "g": (a[0], (), a[2])}.items():
        facts.append(f"claim({side},{literals[claim]}).")
        for rule, head, body in (*defeasible, *strict):
            if rule not in numbers:
                facts += [f"body({numbers[rule]},{literals[part]})." for part in body]
            facts.append(f"rule({side},{numbers[rule]},{literals[head]}).")
    by_number = list(literals)
    for model in solve(("specificity",), "".join(facts), 1, _FIRST):
        return [by_number[number] for number in model]
    return None


class DefeatProblem:
    """`defeats.lp`. Arguments and claims come numbered, since a defeat graph is too large to recur."""

    def __init__(self) -> None:
        self._facts: list[str] = []

    def disagree(self, claim: int, others: Iterable[int]) -> None:
        self._facts += [f"disagree({other},{claim})." for other in others]

    def argument(
        self, number: int, claim: int, assumed: Iterable[int], around: Iterable[int], preferred: Iterable[int]
    ) -> None:
        """`around` has the arguments of which it is a sub-argument, and `preferred` those that are preferred to it."""
        self._facts.append(f"claim({number},{claim}).")
        self._facts += [f"assumes({number},{literal})." for literal in assumed]
        self._facts += [f"sub({number},{other})." for other in around]
        self._facts += [f"prefers({other},{number})." for other in preferred]

    def solve(self) -> Iterator[tuple[str, int, int]]:
        """The name and the two numbers of each atom that is shown."""
        return Solver(("defeats",), "".join(self._facts)).pairs()
