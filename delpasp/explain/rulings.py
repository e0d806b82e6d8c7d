"""Why one argument defeats another, or fails to: how they conflict, and what decides between them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from delpasp.engine.dispute import Dispute, Evidence, criterion_name
from delpasp.explain.citations import Citation, cite, cite_directive
from delpasp.explain.wording import capitalised, listed
from delpasp.language.clauses import Argument, Clause
from delpasp.language.directives import Priority
from delpasp.language.spelling import spell
from delpasp.language.terms import Lit, complement, denies

_EVIDENCE = {"literal": "{}", "assumption": "not {}", "presumption": "the presumption {}"}


class Challenge(NamedTuple):
    """An attack that an explanation shows, whether or not it is a defeat."""

    attacker: Argument
    target: Argument
    point: Argument | None
    """The sub-argument of the target that is attacked, or None if it is an assumption."""


class Ruling(NamedTuple):
    """What settles a challenge."""

    by: str
    """assumption, #prefer, priority, specificity, more_specific, factual, a criterion's class, or tie."""
    text: str
    citations: Sequence[Citation] = ()
    evidence: tuple[Sequence[str], Sequence[str]] | None = None
    """For specificity: what the preferred argument rests on, and what is enough for the other alone."""
    conflict: Ruling | None = None
    """How the two claims disagree, if they are not complements."""


class _Party(NamedTuple):
    """One of two arguments that are compared, and what the sentence calls it."""

    argument: Argument
    name: str


class Referee:
    """Gives the ruling on each challenge of one dispute."""

    def __init__(self, dispute: Dispute, names: Mapping[Argument, str]) -> None:
        self._dispute, self._program, self._names = dispute, dispute.program, names

    def ruling(self, challenge: Challenge) -> Ruling:
        attacker, target, point = challenge
        name = self._names[target]
        if point is None:
            rule, assumed = next((r, one) for r in target.rules for one in r.assumed if denies(attacker.claim, one))
            citation = cite(self._program, rule)
            return Ruling("assumption", f"{name} assumes not {spell(assumed)}, in {citation}.", [citation])
        attacked = _Party(point, name if point == target else f"that part of {name}")
        ruling = self._compare(_Party(attacker, self._names[attacker]), attacked)
        return ruling._replace(conflict=self._conflict(attacker.claim, point.claim))

    def _conflict(self, first: Lit, second: Lit) -> Ruling | None:
        clash = first != complement(second) and self._dispute.disagreement(first, second)
        if not clash:
            return None
        steps = [cite(self._program, step) for step in reversed(clash.clauses)]
        text = f"Together {first} and {second} give both {listed(clash.literals)}, by {listed(steps)}."
        return Ruling("disagreement", text, steps)

    def _compare(self, a: _Party, b: _Party) -> Ruling:
        test = self._dispute.deciding_test(a.argument, b.argument)
        if test is None:
            return self._tie(a, b)
        if self._dispute.compare(a.argument, b.argument) == "<":
            a, b = b, a
        if test == "#prefer":
            return self._explicit(a, b)
        if test == "priority" and (priority := self._priority(a, b)):
            return priority
        if test in ("specificity", "more_specific"):
            return self._more_specific(test, a, b)
        if test == "factual":
            return Ruling(test, f"Only presumptions support {b.name}, which is not so of {a.name}.")
        return Ruling(test, f"The criterion {test} prefers {a.name} to {b.name}.")

    def _explicit(self, a: _Party, b: _Party) -> Ruling:
        found = self._program.preferences.between(a.argument, b.argument)
        assert found is not None
        prefer, citation = found[0], cite_directive(*found, self._program.learned_from(found[0]))
        effect = f"puts {a.name} above {b.name}" if prefer.winner else f"makes {a.name} and {b.name} unrelated"
        return Ruling("#prefer", f"{citation.after('A #prefer')} {effect}.", [citation])

    def _ranked(self, argument: Argument) -> dict[int, Clause]:
        ranks = self._program.settings.priorities.ranks
        return {ranks[rule]: rule for rule in self._dispute.sources(argument) if rule in ranks}

    def _priority(self, a: _Party, b: _Party) -> Ruling | None:
        """A shortest chain of declared priorities from a rule of one to a rule of the other."""
        priorities = self._program.settings.priorities
        higher, lower = self._ranked(a.argument), self._ranked(b.argument)
        above: dict[int, int] = {}
        pending = list(higher)
        for rank in pending:
            new = [below for below in priorities.outranks.get(rank, ()) if below not in above]
            above.update(dict.fromkeys(new, rank))
            pending += new
        last = next((rank for rank in above if rank in lower), None)
        if last is None:
            return None
        chain: list[Priority] = []
        first = last
        while not chain or first not in higher:
            chain.append(priorities.outranks[above[first]][first])
            first = above[first]
        citations = [cite_directive(priority, self._program.settings.span(priority)) for priority in reversed(chain)]
        winner, loser = (rule.label or f"the rule {rule}" for rule in (higher[first], lower[last]))
        text = f"{a.name} uses {winner}, which outranks {loser} in {b.name}"
        text = citations[0].after(text) if len(chain) == 1 else f"{text}, by {listed(citations)}"
        return Ruling("priority", f"{capitalised(text)}.", citations)

    def _more_specific(self, test: str, a: _Party, b: _Party) -> Ruling:
        rests_on = self._dispute.evidence(test, a.argument)
        enough = self._dispute.counter_example(test, b.argument, a.argument) or []
        own, other = _in_words(rests_on, enough), _in_words(enough, rests_on)
        text = f"{a.name} is more specific: it rests on {listed(own) or 'no evidence'}, while "
        if other:
            text += f"{listed(other)} {'is' if len(other) == 1 else 'are'} enough for {b.name} but not for {a.name}."
        else:
            text += f"{b.name} needs no evidence."
        return Ruling(test, capitalised(text), evidence=(own, other))

    def _tie(self, a: _Party, b: _Party) -> Ruling:
        findings: list[str] = []
        citations: list[Citation] = []
        for criterion in dict.fromkeys(map(criterion_name, self._dispute.criteria)):
            if criterion == "priority":
                if (forwards := self._priority(a, b)) and (backwards := self._priority(b, a)):
                    citations += [*forwards.citations, *backwards.citations]
                    findings.append(f"priorities run both ways, by {listed(citations)}")
                elif self._program.settings.priorities.outranks:
                    findings.append("no priority relates their rules")
            elif criterion in ("specificity", "more_specific"):
                findings.append(self._as_specific(criterion, a, b))
            elif criterion != "none":
                findings.append(f"the criterion {criterion} does not separate them")
        found = "; ".join(dict.fromkeys(findings)) or "no criterion compares them"
        return Ruling("tie", f"It is a tie: {found}.", citations)

    def _as_specific(self, test: str, a: _Party, b: _Party) -> str:
        for_a = self._dispute.counter_example(test, a.argument, b.argument)
        for_b = self._dispute.counter_example(test, b.argument, a.argument)
        if for_a is None or for_b is None:
            return "they are equally specific"
        own, other = _in_words(for_a, for_b), _in_words(for_b, for_a)
        return f"neither is more specific, as {a.name} rests on {listed(own)}, and {b.name} on {listed(other)}"


def _in_words(evidence: Sequence[Evidence], of_other: Sequence[Evidence]) -> list[str]:
    """What the other argument lacks comes first."""
    shared = set(of_other)
    return [word for _, word in sorted((one in shared, _EVIDENCE[one.kind].format(one.literal)) for one in evidence)]
