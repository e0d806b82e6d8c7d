"""Why a literal has no argument: the rules that came closest, and what they lack."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from delpasp.engine.dispute import Dispute
from delpasp.errors import LimitError, ProgramError
from delpasp.explain.citations import Citation, cite, cite_directive
from delpasp.grounding.plans import next_condition
from delpasp.knowledge.program import Program
from delpasp.language.builtins import Undefined, solve
from delpasp.language.clauses import Argument, Clause
from delpasp.language.directives import Exemption
from delpasp.language.operators import BUILT_INS
from delpasp.language.spelling import Literal
from delpasp.language.terms import Binding, Lit, complement, is_ground, nesting, unify
from delpasp.limits import check_time

_EFFORT = 60_000
"""How many body literals are tried in all."""
_EFFORT_A_RULE = 500
_MATCHES = 50
"""How many values are tried for a body literal that has variables."""
_GROWTH = 4
"""A lacking literal is not followed if it is nested so much deeper than the query."""


class Miss(NamedTuple):
    """The instance of a rule that comes closest to firing."""

    rule: Clause
    lacks: Sequence[Literal]
    denied: Sequence[Literal] = ()
    """Each L of a `not L` that the facts and strict rules derive."""
    exception: Citation | None = None
    """The `#except` that removes it."""


class Gap(NamedTuple):
    """A literal without an argument. With no misses and no clash, no clause has it as its head."""

    literal: Literal
    misses: Sequence[Miss] = ()
    more: int = 0
    """How many further rules have it as their head."""
    clash: Literal | None = None
    """What its derivation contradicts or assumes to be absent."""
    is_assumed: bool = False
    is_refuted: bool = False
    """Whether the facts and strict rules derive its complement."""
    steps: Sequence[Citation] = ()
    """The clauses that lead to the clash."""


class Lack(NamedTuple):
    gaps: Sequence[Gap]
    """The literal's own gap, and then those of what it lacks, the nearest first."""
    missing: Sequence[Literal]
    """The literals at which the search ends, because nothing could give them."""
    cut: bool


def what_lacks(program: Program, literal: Lit, most: int) -> Lack:
    """Up to so many gaps, with a quarter as many rules in each."""
    finder = _Finder(program, literal)
    gaps: list[Gap] = []
    missing: list[Literal] = []
    pending, seen, cut = [Literal(literal)], {literal}, False
    for wanted in pending:
        if finder.effort <= 0:
            cut = True
            break
        gap = finder.gap(wanted, max(2, most // 4)) if wanted[0] not in BUILT_INS and is_ground(wanted) else None
        if gap and (gap.misses or gap.clash or not gaps):
            cut = cut or gap.more > 0 or len(gaps) == most
            gaps += [gap] * (len(gaps) < most)
            for lacking in (one for miss in gap.misses for one in miss.lacks):
                if lacking not in seen and nesting(lacking) <= nesting(literal) + _GROWTH:
                    seen.add(lacking)
                    pending.append(lacking)
        elif wanted[0] not in BUILT_INS and (gap or not program.predicate(wanted[0]).has_rules):
            missing.append(wanted)
    return Lack(gaps, missing, cut)


class _Finder:
    def __init__(self, program: Program, query: Lit) -> None:
        self._program, self._terms = program, query[1:]
        self._dispute = Dispute(program, None, self._terms)
        self.effort = _EFFORT

    def gap(self, literal: Literal, most: int) -> Gap:
        predicate, denial = self._program.predicate(literal[0]), complement(literal)
        if self._dispute.is_strict(denial):
            steps = self._cited(self._dispute.derivation(Argument(denial)) or [])
            return Gap(literal, clash=literal, is_refuted=True, steps=steps)
        if any(self._solutions(literal)):
            return self._incoherence(literal)
        clauses = [*predicate.ground.get(literal, ()), *predicate.schematic]
        clauses += [Clause(literal)] * predicate.stores(literal)
        fitting = [(one, binding) for one in clauses if (binding := unify([(one.head, literal)])) is not None]
        misses = [self._closest(one, binding) for one, binding in fitting[: max(most, self.effort // 4)]]
        misses.sort(key=lambda miss: (len(miss.lacks) + len(miss.denied), len(miss.lacks) - len(miss.rule.body)))
        return Gap(literal, misses[:most], max(0, len(fitting) - most))

    def _cited(self, clauses: list[Clause]) -> list[Citation]:
        return [cite(self._program, clause) for clause in reversed(clauses)]

    def _incoherence(self, literal: Literal) -> Gap:
        """The literal can be derived but has no argument, so any one derivation shows a clash."""
        clash = self._dispute.incoherent_derivation(literal)
        assert clash
        steps = self._cited(clash.clauses)
        return Gap(literal, clash=clash.literals[0], is_assumed=len(clash.literals) == 1, steps=steps)

    def _closest(self, rule: Clause, binding: Binding) -> Miss:
        """Search the values of the body's variables for the instance that lacks least."""
        pending: list[tuple[Clause, list[int], list[int]]] = [(rule.substitute(binding), [*range(len(rule.body))], [])]
        best: tuple[Clause, list[int]] | None = None
        stop = self.effort - _EFFORT_A_RULE
        while pending and (best is None or self.effort > stop):
            check_time()
            instance, goals, lacks = pending.pop()
            self.effort -= max(1, len(goals))
            body = instance.body
            lacks = lacks + [n for n in goals if is_ground(body[n]) and not any(self._solutions(body[n]))]
            goals = [n for n in goals if not is_ground(body[n])]
            if best and len(lacks) >= len(best[1]):
                continue
            condition = next_condition(self._program, [body[n] for n in goals])
            if condition is None:
                best = instance, sorted(lacks or goals)
                continue
            goal = next(n for n in goals if body[n] == condition)
            goals.remove(goal)
            found = [unify([(body[goal], one)]) for one in islice(self._solutions(body[goal]), _MATCHES)]
            options = [(instance.substitute(one), goals, lacks) for one in reversed(found) if one is not None]
            pending += options or [(instance, goals, [*lacks, goal])]
        assert best is not None
        instance, lacks = best
        instance.label = rule.label
        denied = [Literal(one) for one in instance.assumed if is_ground(one) and self._dispute.is_strict(one)]
        lacking = list(dict.fromkeys(Literal(instance.body[n]) for n in lacks))
        return Miss(instance, lacking, denied, self._exception(instance))

    def _solutions(self, goal: Lit) -> Iterator[Lit]:
        """The instances of a literal that hold. One that fails is no error, as the query never reached it."""
        try:
            if goal[0] in BUILT_INS:
                yield from solve(goal)
            else:
                yield from self._dispute.derivable(goal)
        except (Undefined, ProgramError, LimitError):
            check_time()
            self._dispute = Dispute(self._program, None, self._terms)
            self.effort -= _EFFORT // 10

    def _exception(self, instance: Clause) -> Citation | None:
        predicate = self._program.predicate(instance.head[0])
        if not (predicate.exemptions and instance.is_ground and predicate.excepts(instance)):
            return None
        general = (one for one in predicate.exemptions.get(None, ()) if one.clause.covers(instance))
        exemption = min(general, key=str, default=Exemption("except", instance))
        return cite_directive(exemption, next(iter(self._program.written.spans(exemption)), None))
