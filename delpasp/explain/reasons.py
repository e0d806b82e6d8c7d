"""Why one argument defeats another, or fails to: how they conflict, and what decides between them."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from delpasp.dialectics.arguments import Arg
from delpasp.dialectics.closure import PREMISE, Closure
from delpasp.dialectics.criteria import Criterion, as_arg
from delpasp.dialectics.specificity import Specificity, assumption_token, presumption_token
from delpasp.engine.dispute import Dispute
from delpasp.explain.citations import Citation, cite, cite_directive, steps_to
from delpasp.explain.wording import listed
from delpasp.grounding.cone import Memo
from delpasp.language.clauses import Argument, Clause
from delpasp.language.directives import Priority


class Attack(NamedTuple):
    attacker: Argument
    target: Argument
    point: Argument | None
    """The sub-argument of the target that is attacked, or None if it is an assumption."""


class Reason(NamedTuple):
    by: str
    """assumption, #prefer, priority, specificity, more_specific, factual, a criterion's class, or tie."""
    text: str
    citations: Sequence[Citation] = ()
    evidence: tuple[Sequence[str], Sequence[str]] | None = None
    """For specificity: what the preferred argument rests on, and what is enough for the other alone."""
    conflict: Reason | None = None
    """How the two claims disagree, if they are not complements."""


class _Side(NamedTuple):
    argument: Arg
    name: str


class Reasons:
    def __init__(self, dispute: Dispute, criteria: Sequence[str | Criterion], names: Mapping[Argument, str]):
        self._dispute, self._criteria, self._names = dispute, criteria, names
        self._cone, self._program, self._comparison = dispute.cone, dispute.program, dispute.comparison
        self._numbered: Memo[Argument, Arg | None] = Memo(lambda argument: as_arg(self._cone, argument))

    def of(self, attack: Attack) -> Reason:
        name = self._names[attack.target]
        if attack.point is None:
            claim = attack.attacker.claim
            rule = cite(self._program, next(rule for rule in attack.target.rules if claim in rule.assumed))
            return Reason("assumption", f"{name} assumes not {claim}, in {rule}.", [rule])
        attacker = self._side(attack.attacker, self._names[attack.attacker])
        point = self._side(attack.point, name if attack.point == attack.target else f"that part of {name}")
        reason = self._compare(attacker, point)
        return reason._replace(conflict=self._conflict(attacker.argument.claim, point.argument.claim))

    def _side(self, argument: Argument, name: str) -> _Side:
        numbered = self._numbered[argument]
        assert numbered is not None
        return _Side(numbered, name)

    def _conflict(self, first: int, second: int) -> Reason | None:
        if first == second ^ 1:
            return None
        cone, closure = self._cone, Closure(self._cone)
        closure.spread([(first, PREMISE), (second, PREMISE)])
        steps = [cite(self._program, step) for step in steps_to(cone, closure.clash, premises={first, second})]
        pair = listed(map(cone.literal, closure.clash))
        text = f"Together {cone.literal(first)} and {cone.literal(second)} give both {pair}, by {listed(steps)}."
        return Reason("disagreement", text, steps)

    def _compare(self, a: _Side, b: _Side) -> Reason:
        test = self._comparison.deciding_test(a.argument, b.argument)
        if test is None:
            return self._tie(a, b)
        if self._comparison.prefers(b.argument, a.argument):
            a, b = b, a
        if test == "#prefer":
            return self._explicit(a, b)
        if test == "priority" and (priority := self._priority(a, b)):
            return priority
        if test in ("specificity", "more_specific"):
            return self._more_specific(test, a, b)
        if test == "factual":
            return Reason(test, f"Only presumptions support {b.name}, which is not so of {a.name}.")
        return Reason(test, f"The criterion {test} prefers {a.name} to {b.name}.")

    def _explicit(self, a: _Side, b: _Side) -> Reason:
        shown = self._dispute.shown
        found = self._program.preferences.between(shown[a.argument], shown[b.argument])
        assert found is not None
        prefer, citation = found[0], cite_directive(*found)
        effect = f"puts {a.name} above {b.name}" if prefer.winner else f"makes {a.name} and {b.name} unrelated"
        return Reason("#prefer", f"{citation.after('A #prefer')} {effect}.", [citation])

    def _ranked(self, argument: Arg) -> dict[int, Clause]:
        ranks = self._program.policy.ranks
        return {ranks[one]: one for rule in sorted(argument.rules) for one in self._cone.sources[rule] if one in ranks}

    def _priority(self, a: _Side, b: _Side) -> Reason | None:
        """A shortest chain of declared priorities from a rule of one to a rule of the other."""
        policy = self._program.policy
        higher, lower = self._ranked(a.argument), self._ranked(b.argument)
        above: dict[int, int] = {}
        pending = list(higher)
        for rank in pending:
            new = [below for below in policy.outranks.get(rank, ()) if below not in above]
            above.update(dict.fromkeys(new, rank))
            pending += new
        last = next((rank for rank in above if rank in lower), None)
        if last is None:
            return None
        chain: list[Priority] = []
        first = last
        while not chain or first not in higher:
            chain.append(policy.outranks[above[first]][first])
            first = above[first]
        citations = [cite_directive(priority, policy.settings[priority]) for priority in reversed(chain)]
        winner, loser = (rule.label or f"the rule {rule}" for rule in (higher[first], lower[last]))
        text = f"{a.name} uses {winner}, which outranks {loser} in {b.name}"
        text = citations[0].after(text) if len(chain) == 1 else f"{text}, by {listed(citations)}"
        return Reason("priority", f"{_capital(text)}.", citations)

    def _specificity(self, test: str) -> Specificity:
        return self._comparison.plain if test == "specificity" else self._comparison.with_tokens

    def _more_specific(self, test: str, a: _Side, b: _Side) -> Reason:
        specificity = self._specificity(test)
        winner, loser = specificity.activations[a.argument], specificity.activations[b.argument]
        enough = specificity.counter_example(loser, winner) or ()
        own, other = self._evidence(a, winner.evidence, enough), self._evidence(b, enough, winner.evidence)
        text = f"{a.name} is more specific: it rests on {listed(own) or 'no evidence'}, while "
        if other:
            text += f"{listed(other)} {'is' if len(other) == 1 else 'are'} enough for {b.name} but not for {a.name}."
        else:
            text += f"{b.name} needs no evidence."
        return Reason(test, _capital(text), evidence=(own, other))

    def _evidence(self, side: _Side, parts: Collection[int], common: Collection[int]) -> list[str]:
        """Literals and tokens in words. Those that the other side lacks come first."""
        cone, tokens = self._cone, {}
        for rule in side.argument.rules if any(part < 0 for part in parts) else ():
            tokens[presumption_token(cone.head[rule])] = f"the presumption {cone.literal(cone.head[rule])}"
            tokens.update({assumption_token(one): f"not {cone.literal(one)}" for one in cone.assumed[rule]})
        shared = set(common)
        words = sorted((part in shared, tokens.get(part) or str(cone.literal(part))) for part in parts)
        return [word for _, word in words]

    def _tie(self, a: _Side, b: _Side) -> Reason:
        findings: list[str] = []
        citations: list[Citation] = []
        for criterion in dict.fromkeys(c if isinstance(c, str) else type(c).__name__ for c in self._criteria):
            if criterion == "priority":
                if (forwards := self._priority(a, b)) and (backwards := self._priority(b, a)):
                    citations += [*forwards.citations, *backwards.citations]
                    findings.append(f"priorities run both ways, by {listed(citations)}")
                elif self._program.policy.outranks:
                    findings.append("no priority relates their rules")
            elif criterion in ("specificity", "more_specific"):
                findings.append(self._as_specific(self._specificity(criterion), a, b))
            elif criterion != "none":
                findings.append(f"the criterion {criterion} does not separate them")
        found = "; ".join(dict.fromkeys(findings)) or "no criterion compares them"
        return Reason("tie", f"It is a tie: {found}.", citations)

    def _as_specific(self, specificity: Specificity, a: _Side, b: _Side) -> str:
        first, second = specificity.activations[a.argument], specificity.activations[b.argument]
        for_a, for_b = specificity.counter_example(first, second), specificity.counter_example(second, first)
        if for_a is None or for_b is None:
            return "they are equally specific"
        own, other = self._evidence(a, for_a, for_b), self._evidence(b, for_b, for_a)
        return f"neither is more specific, as {a.name} rests on {listed(own)}, and {b.name} on {listed(other)}"


def _capital(sentence: str) -> str:
    return sentence[0].upper() + sentence[1:]
