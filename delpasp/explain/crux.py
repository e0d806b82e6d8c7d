"""The few arguments on which an answer turns, and the rules that they come down to.

>>> import delpasp
>>> program = delpasp.parse("sick. allergic. treat: give -< sick. stop: ~give -< allergic. stop > treat.").program
>>> deciding_rules(Dispute(program), ("give",), Answer.NO).text
'stop'
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from delpasp.engine.bulk.patterns import overlap
from delpasp.engine.dispute import Answer, Dispute, Node, Rejected
from delpasp.explain.citations import rule_name
from delpasp.explain.excerpts import EFFORT
from delpasp.knowledge.program import Program
from delpasp.language.clauses import Argument, Clause
from delpasp.language.operators import COMPUTED
from delpasp.language.terms import Lit, complement, denies, is_ground
from delpasp.stackless import reachable

NO_RULE = "no rule applies"
_CHOICES = 6
"""Among so many arguments or attackers, the most telling is picked. A policy seldom has more for one case."""
_OVERRIDDEN = 3
"""A proof lists so many of the attackers that are too weak, and the one that is picked must be among them."""


class Crux(NamedTuple):
    """For `yes` and `no` the root is marked U. For `undecided` it is marked D, and the objection is its denier."""

    root: Node
    objection: Node | None = None
    overridden: Rejected | None = None
    """An attacker that is too weak to defeat the root."""
    is_default: bool = False
    """Whether the root is only the general rule, which holds for want of an exception."""

    @property
    def reply(self) -> Node | None:
        """What defeats the objection."""
        return self.objection and self.objection.denier()

    @property
    def line(self) -> tuple[Argument, ...]:
        return (self.reply or self.objection or self.root).line


class DecidingRules(NamedTuple):
    text: str
    """The rules by label or place. It holds no constants, so it is the same for all cases of a kind."""
    rules: tuple[Clause, ...] = ()
    tie: tuple[Clause, Clause] | None = None
    """Two rules that nothing ranks, if the answer turns on that. The first is on the side of the root."""


class Originals(NamedTuple):
    """For a dispute that is the miniature of a kind of case: the real program, and its clause for each rule."""

    program: Program
    rules: Mapping[Clause, Clause]


def find_crux(dispute: Dispute, literal: Lit, answer: Answer, originals: Originals | None = None) -> Crux | None:
    """None if the answer is `unknown`, or is `undecided` with no argument for the literal."""
    if answer is Answer.UNKNOWN:
        return None
    if answer is Answer.UNDECIDED:
        return _deadlock(dispute, literal)
    best = None
    for root in _winners(dispute, literal if answer is Answer.YES else complement(literal)):
        crux = _victory(dispute, root, originals)
        best = min(best or crux, crux, key=_detours)
        if not any(_detours(best)):
            break
    return best


def _winners(dispute: Dispute, claim: Lit) -> Iterator[Node]:
    """The undefeated argument that is quickest to find, and then others that take little effort."""
    yield (first := next(dispute.undefeated_roots(claim)))
    for root in map(dispute.root, islice(dispute.arguments_for(claim), _CHOICES)):
        if root is not first and root.settle(EFFORT) and root.mark == "U":
            yield root


def _detours(crux: Crux) -> tuple[bool, bool, bool]:
    """What makes a winner a poorer reason than another, the worst first."""
    return bool(crux.objection and needs_tie(crux.objection)), crux.is_default, bool(crux.objection)


def _victory(dispute: Dispute, root: Node, originals: Originals | None) -> Crux:
    survey = root.survey(_CHOICES, _CHOICES)
    objection = max(survey.children, key=needs_tie, default=None)
    weaker = [one for one in survey.rejected if one.kind is None]
    overridden = next((one for one in weaker[:_OVERRIDDEN] if not is_default(dispute, one.argument, originals)), None)
    return Crux(root, objection, overridden, not weaker and is_default(dispute, root.argument, originals))


def needs_tie(objection: Node) -> bool:
    """Whether nothing but a blocking defeater answers the objection."""
    denier = objection.denier()
    if denier is None or denier.kind == "proper":
        return False
    proper = (one for one in objection.survey(_CHOICES, _CHOICES).children if one.kind == "proper")
    return not any(one.settle(EFFORT) and one.mark == "U" for one in proper)


def _deadlock(dispute: Dispute, literal: Lit) -> Crux | None:
    """An argument that merely loses to one for the opposite does not say why that one is not warranted either."""
    first = None
    for claim in (literal, complement(literal)):
        for root in map(dispute.root, islice(dispute.arguments_for(claim), _CHOICES)):
            denier = root.denier()
            assert denier, "no argument for an undecided literal is undefeated"
            if denier.kind == "blocking" or denier.argument.claim != complement(claim):
                return Crux(root, denier)
            first = first or Crux(root, denier)
        if first is None:
            break
    return first


def is_default(dispute: Dispute, argument: Argument, originals: Originals | None = None) -> bool:
    """Whether the argument is one rule that tests no value and outranks no rival, and some rival would override it."""
    if len(argument.rules) != 1 or argument.rules[0].head != argument.claim:
        return False
    program = originals.program if originals else dispute.program
    rule = originals.rules[argument.rules[0]] if originals else dispute.sources(argument)[0]
    if not rule.is_ground and any(is_ground(term) for condition in rule.body for term in condition[1:]):
        return False

    def needed(name: str) -> list[str]:
        return [one[0] for step in program.predicate(name).schematic for one in step.body]

    for name in reachable([condition[0] for condition in rule.body], needed):
        if name in COMPUTED or not all(step.strict for step in program.predicate(name).schematic):
            return False
    denial, outranks = complement(rule.head), program.settings.priorities.is_above
    opposed = program.predicate(denial[0])
    rivals = [*opposed.ground.get(denial, ()), *opposed.schematic]
    rivals = [one for one in rivals if overlap(one.head, denial)]

    def overrides(rival: Clause) -> bool:
        needs_more = {one[0] for one in rule.body} < {one[0] for one in rival.body}
        return needs_more or outranks(rival, rule) or (rival.strict and rule.head[0][0] == "~")

    return any(map(overrides, rivals)) and not any(outranks(rule, one) for one in rivals)


def top_rule(dispute: Dispute, argument: Argument) -> Clause:
    """The clause that has the argument's claim as its head. For a fact, that is the fact."""
    return (dispute.derivation(argument) or [Clause(argument.claim)])[-1]


def contested_rule(dispute: Dispute, argument: Argument) -> Clause:
    """The defeasible rule that is nearest to the claim, which is the one that an author would rank."""
    return next(step for step in reversed(dispute.derivation(argument) or ()) if not step.strict)


def attacked_rule(dispute: Dispute, defeater: Node) -> Clause:
    """The rule of its parent that a defeater goes against."""
    if defeater.point:
        return contested_rule(dispute, defeater.point)
    assert defeater.parent
    claim = defeater.argument.claim
    return next(rule for rule in defeater.parent.argument.rules if any(denies(claim, one) for one in rule.assumed))


def deciding_rules(dispute: Dispute, literal: Lit, answer: Answer, originals: Originals | None = None) -> DecidingRules:
    """The rules that decided a ground query, whose answer is known."""
    crux = find_crux(dispute, literal, answer, originals)
    if crux is None:
        return DecidingRules(NO_RULE)
    rules: list[Clause] = []

    def name(rule: Clause) -> str:
        source = originals.rules.get(rule) if originals else next(iter(dispute.program.sources(rule)), None)
        rules.append(source or rule)
        if rules[-1].is_ground_fact and not (originals and source):
            return "a fact"
        return rule_name(originals.program if originals else dispute.program, rules[-1])

    def defeat(defeater: Node) -> str:
        own, attacked = name(contested_rule(dispute, defeater.argument)), name(attacked_rule(dispute, defeater))
        return f"{own} {'defeats' if defeater.kind == 'proper' else 'ties with'} {attacked}"

    tie = None
    if answer is Answer.UNDECIDED:
        assert crux.objection
        text = defeat(crux.objection)
        tie = (rules[1], rules[0]) if crux.objection.kind == "blocking" else None
    else:
        text = name(top_rule(dispute, crux.root.argument))
        if crux.objection and crux.reply:
            text += f", as {defeat(crux.reply)}"
            tie = (rules[1], rules[2]) if needs_tie(crux.objection) else None
        elif crux.overridden:
            text += f", by overriding {name(contested_rule(dispute, crux.overridden.argument))}"
        elif crux.is_default:
            text += ", by default"
    return DecidingRules(text, tuple(rules), tie)
