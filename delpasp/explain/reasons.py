"""The deciding reason, in a sentence or two for the person whom an answer affects.

>>> import delpasp
>>> program = delpasp.parse('''income(cy, 15000).
...     lend(P) -< affords(P).  affords(P) -< income(P, _).  ~affords(P) <- income(P, I), I < 20000.''').program
>>> print(reason_for(program, None, ("affords", "cy")).text)
affords(cy) does not hold, because the income of cy is 15000, which is below 20000.
"""

from __future__ import annotations

from typing import NamedTuple

from delpasp.engine.dispute import Answer, Criteria, Dispute, Node
from delpasp.explain.crux import Crux, attacked_rule, contested_rule, find_crux, needs_tie, top_rule
from delpasp.explain.gaps import Gap, Lack, Miss, what_lacks
from delpasp.explain.grounds import Mentions, Teller
from delpasp.explain.probes import Probe
from delpasp.explain.suggestions import nearest_names
from delpasp.explain.wording import listed
from delpasp.knowledge.program import Program, signature
from delpasp.language.clauses import Argument
from delpasp.language.operators import AGGREGATES, BUILT_INS, COMPUTED
from delpasp.language.terms import Lit, atom, complement, has_locals, is_ground, variables

_STEPS = 3
"""So many of the derived conditions of the deciding rule are named on the way down to the data."""
_ASIDE = 170
"""The grounds of an argument that lost are left to the proof if they take more characters than this."""


class Reason(NamedTuple):
    text: str
    mentions: Mentions
    lack: Lack | None
    """What the literal that the reason follows down lacks, if it follows one."""


def reason_for(program: Program, criteria: Criteria, literal: Lit, answer: Answer | None = None) -> Reason:
    """Why a ground query has its answer, which is found if it is not given."""
    dispute = Dispute(program, criteria, literal[1:])
    answer = answer or dispute.answer(literal)
    return reason_in(dispute, literal, answer, find_crux(dispute, literal, answer))


def reason_in(dispute: Dispute, literal: Lit, answer: Answer, crux: Crux | None, most: int = 12) -> Reason:
    """The same in a given dispute. `most` is how many gaps its `lack` may list."""
    writer = _ReasonWriter(dispute, most)
    if answer is Answer.UNKNOWN:
        name, arity = signature(literal)
        names = nearest_names(dispute.program, literal)
        text = f"The predicate {name}/{arity} appears nowhere in the program or its tables."
        text += f" Did you mean {listed(names, joint='or')}?" if names else ""
    else:
        sentences = writer.unsupported(literal) if crux is None else writer.decided(crux, literal)
        text = " ".join(map(writer.words.sentence, filter(None, sentences)))
    return Reason(text, writer.teller.mentions, writer.lack)


class _ReasonWriter:
    def __init__(self, dispute: Dispute, most: int) -> None:
        self._dispute, self._most = dispute, most
        self.teller = Teller(Probe(dispute))
        self.words = self.teller.words
        self.lack: Lack | None = None

    def decided(self, crux: Crux, literal: Lit) -> list[str]:
        if crux.root.mark == "U":
            return self._by_default(crux) if crux.is_default else self._warranted(crux)
        assert crux.objection
        return self._defeated(crux.objection, literal)

    def _because(self, argument: Argument, claim: str = "") -> str:
        """The claim, the conditions of its rule that other rules gave, and the data below them."""
        rule = top_rule(self._dispute, argument)
        if rule.is_fact:
            return f"it is on record that {self.teller.conditions([rule.head]) or self.words.condition(rule.head)}"
        claim = (claim or self.words.conclusion(argument.claim)) + self.teller.rule(rule)
        if not rule.body and not rule.assumed:
            return f"it is presumed that {claim}"
        steps = {step.head: step for step in self._dispute.derivation(argument) or () if not step.is_fact}
        derived = [steps[one] for one in rule.body if one in steps and one[0] != rule.head[0]]
        middle = listed((self.words.condition(one.head) + self.teller.rule(one) for one in derived[:_STEPS]), _STEPS)
        because = ": ".join(filter(None, [middle, self.teller.grounds(argument)]))
        return f"{claim}, because {because}" if because else claim

    def _authority(self, argument: Argument) -> str:
        rule = top_rule(self._dispute, argument)
        return "" if rule.is_fact else self.teller.rule(rule)

    def _grounds(self, argument: Argument) -> str:
        """What an argument rests on. If all that has been said already, its rule's own conditions stand in."""
        body = top_rule(self._dispute, argument).body
        own = (self.words.condition(one) for one in body if one[0] not in COMPUTED)
        return self.teller.grounds(argument) or listed(own) or self.words.conclusion(argument.claim)

    def _against(self, attacker: Argument, claim: Lit) -> str:
        """To follow "an exception applies". The attacker's claim goes without saying if it is the plain opposite."""
        if attacker.claim == complement(claim):
            return f"{self._authority(attacker)}: {self._grounds(attacker)}"
        return f": {self._because(attacker)}"

    def _denial(self, argument: Argument) -> str:
        """What makes an assumption false."""
        if top_rule(self._dispute, argument).is_fact:
            return self._grounds(argument)
        return f"{self.words.condition(argument.claim)}{self._authority(argument)}: {self._grounds(argument)}"

    # An answer of yes or no

    def _warranted(self, crux: Crux) -> list[str]:
        first = self._because(crux.root.argument)
        if crux.objection:
            return [first, self._answered(crux.objection)]
        if assumption := self._deciding_assumption(crux.root.argument):
            return [first, self._closest("the closest rule for that", assumption)]
        return [first, self._overridden(crux.overridden.argument) if crux.overridden else ""]

    def _overridden(self, rival: Argument) -> str:
        grounds, authority = self.teller.grounds(rival, with_absences=False), self._authority(rival)
        if len(grounds) > _ASIDE or (authority and not grounds):
            return f"this overrides the rule {self.words.topic(rival.claim, 'by which')}{authority}"
        if authority:
            return f"this overrides a rule to the contrary{authority}, which applies because {grounds}"
        return grounds and f"this is so even though {grounds}"

    def _deciding_assumption(self, argument: Argument) -> Lit | None:
        """In a rule such as `deny(R) -< request(R), not allowed(R)`, all turns on what `allowed` lacks."""
        if len(argument.rules) != 1 or len(argument.rules[0].assumed) != 1 or len(argument.rules[0].body) > 1:
            return None
        (assumption,) = argument.rules[0].assumed
        is_open = self._dispute.program.predicate(assumption[0]).has_rules and not has_locals(assumption)
        return assumption if is_open and not self.teller.probe.holds(assumption) else None

    def _by_default(self, crux: Crux) -> list[str]:
        argument = crux.root.argument
        source, rule = self._dispute.sources(argument)[0], argument.rules[0]
        # A condition such as `booked(C, _)` only says which cases there are.
        is_telling = rule.assumed or (rule.body and set(variables(*source.body)) <= set(variables(source.head)))
        if crux.objection and is_telling:
            return self._warranted(crux)
        opening = f"{self.words.conclusion(argument.claim)}, by default"
        first = self._because(argument, opening) if is_telling else opening + self.teller.rule(rule)
        if crux.objection:
            return [first, self._answered(crux.objection)]
        return [first, self._closest("the closest rule to the contrary", complement(argument.claim))]

    def _answered(self, objection: Node) -> str:
        """An objection to the winner, and what defeats it."""
        argument, point, reply = objection.argument, objection.point, objection.denier()
        assert reply
        kind = "a conflicting" if point and point.claim != complement(argument.claim) else "an"
        opening = f"there is {kind} argument {self.words.topic(argument.claim)}{self._authority(argument)}"
        if 0 < len(grounds := self.teller.grounds(argument, with_absences=False)) <= _ASIDE:
            opening += f", as {grounds}"
        if reply.point is None:
            return f"{opening}, but it fails, because {self._denial(reply.argument)}"
        outcome = "a tie blocks it" if needs_tie(objection) else "an exception applies"
        return f"{opening}, but {outcome}{self._against(reply.argument, argument.claim)}"

    # Every argument is defeated

    def _defeated(self, denier: Node, literal: Lit) -> list[str]:
        assert denier.parent
        claim, attacker, point = denier.parent.argument.claim, denier.argument, denier.point
        rule = attacked_rule(self._dispute, denier)
        authority = self.teller.rule(rule)
        if point is None:
            within = "" if rule.head == claim else f"{self._depends(claim, rule.head)}, and "
            subject = f"the rule {self.words.topic(rule.head, 'by which')}{authority}"
            return [f"{within}{subject} does not apply, because {self._denial(attacker)}"]
        is_own = atom(point.claim) == atom(literal)
        if denier.kind == "proper":
            opening = f"there is an argument {self.words.topic(claim)}, but"
            opening = opening if is_own else f"{self._depends(claim, point.claim)}, and"
            return [f"{opening} an exception applies{self._against(attacker, point.claim)}"]
        labels = [one.label for one in (rule, contested_rule(self._dispute, attacker))]
        rules = f"the rules {listed(labels)}" if all(labels) and len(set(labels)) == 2 else "two rules"
        issue = atom(point.claim)
        opening = f"on {self.words.question(issue)}," if is_own else f"{self._depends(claim, issue)}, and on that"
        sides = [self._against(point, complement(point.claim)), self._against(attacker, point.claim)]
        pro, con = sides if point.claim == issue else sides[::-1]
        return [f"{opening} {rules} disagree, and neither prevails", f"for{pro}", f"against{con}"]

    def _depends(self, claim: Lit, part: Lit) -> str:
        return f"{self.words.question(claim)} depends on {self.words.question(part)}"

    # There is no argument

    def unsupported(self, literal: Lit) -> list[str]:
        why = self._closest("the closest", literal)
        has_rules = self.lack and self.lack.trail[0].misses
        return [f"no rule concludes {self.words.statement(literal)}" if has_rules else "", why]

    def _closest(self, subject: str, literal: Lit) -> str:
        """What the closest rule for a literal needs, and what is so instead at the end of the trail."""
        self.lack = what_lacks(self._dispute.program, literal, self._most)
        first, *below = self.lack.trail
        if not first.misses:
            return self._dead_end(first)
        subject += self.teller.rule(first.misses[0].rule)
        if not below:
            return f"{subject} fails{self._fault(first.misses[0])}"
        for miss in (gap.misses[0] for gap in below[-_STEPS:] if gap.misses):
            self.teller.rule(miss.rule)
        fault = self._fault(below[-1].misses[0]) if below[-1].misses else f": {self._dead_end(below[-1])}"
        is_plain = fault.startswith(": nothing ") or not below[-1].misses
        ending = f"but{fault[1:]}" if is_plain else f"and that is not shown{fault}"
        return f"{subject} depends on {self.words.question(below[0].literal)}, {ending}"

    def _dead_end(self, gap: Gap) -> str:
        if gap.is_refuted:
            return self._because(Argument(complement(gap.literal)))
        if gap.clash is None:
            return self.teller.absence(gap.literal)
        fault = f"both conclude and assume away {self.words.statement(gap.clash)}"
        if not gap.is_assumed:
            fault = f"conclude both {self.words.statement(atom(gap.clash))} and the opposite"
        return f"the rules {self.words.topic(gap.literal, 'by which')} are at odds: they {fault}"

    def _fault(self, miss: Miss) -> str:
        """Why one instance of a rule does not apply, to follow a verb."""
        if not miss.lacks:
            if miss.denied:
                return f", because {self._denial(Argument(miss.denied[0]))}"
            return f", as {miss.exception.after('an #except removes it')}" if miss.exception else ""
        lacking = miss.lacks[0]
        if lacking[0] in BUILT_INS and not is_ground(lacking):
            return f": nothing gives the values for {lacking}"
        if lacking[0] in BUILT_INS:
            return f": {self.teller.conditions(_leading_to(miss, lacking), failed=lacking)}"
        if lacking[0] in AGGREGATES and not miss.instead:
            return f": there is no value for {lacking}"
        if lacking[0] in AGGREGATES:
            return f": {self.teller.conditions(miss.instead)}, and not {self.words.value(lacking[1])}"
        given = self.teller.conditions([*_leading_to(miss, lacking), *miss.instead])
        return f": {given}{', but ' * bool(given)}{self.teller.absence(lacking)}"


def _leading_to(miss: Miss, lacking: Lit) -> list[Lit]:
    """The conditions that hold and that gave the lacking one its values, directly or through each other."""
    pairs = list(zip(miss.source.body, miss.rule.body, strict=True))
    given = set(variables(miss.source.head))
    wanted = {var for written, instance in pairs if instance == lacking for var in variables(written)} - given
    met = [(set(variables(written)) - given, one) for written, one in pairs if one not in miss.lacks and is_ground(one)]
    for _ in met:
        wanted = wanted.union(*(own for own, _ in met if own & wanted))
    return [one for own, one in met if own & wanted and not (one[0] in BUILT_INS and BUILT_INS[one[0]].order)]
