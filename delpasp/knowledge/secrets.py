"""Which predicates an expert keeps to itself. The rules and directives alone decide this, never the facts.

A predicate is *private* if it heads a clause that `#private` covers, or would cover if the program had it. It is
*secret* if it is private, or if its answers can depend on one that is. Both signs of a predicate count as one.

>>> import delpasp
>>> program = delpasp.parse("~hire(X) -< ill(X). hire(X) -< apt(X). #private ill/1.").program
>>> secrets_of(program).reasons
{('ill', 1): ('ill', 1), ('hire', 1): ('ill', 1)}
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from weakref import WeakKeyDictionary, proxy

from delpasp.knowledge.guards import is_private, private_signatures
from delpasp.knowledge.outline import literals_read
from delpasp.knowledge.predicate import Predicate
from delpasp.knowledge.program import Program, signature
from delpasp.language.clauses import Clause
from delpasp.language.operators import AGGREGATES
from delpasp.language.spelling import spell
from delpasp.language.terms import Lit

Signature = tuple[str, int]


def spell_signature(predicate: Signature) -> str:
    return f"{spell(predicate[:1])}/{predicate[1]}"


def predicates_of(program: Program, signatures: Iterable[Signature]) -> Iterator[tuple[str, Predicate]]:
    """What the program has under each of their names, with each sign. That includes other arities."""
    names = dict.fromkeys(sign + name for name, _ in signatures for sign in ("", "~"))
    return ((name, program.predicate(name)) for name in names)


class Influences:
    """Which predicates' answers can depend on which.

    A head depends on its conditions. A condition of a strict rule also depends on the head, since in `~z <- p, s` an
    argument for `p` is attacked by whatever gives `z`. That holds only if a defeasible rule feeds the condition: what
    facts and strict rules alone derive cannot be attacked.
    """

    def __init__(self, rules: Iterable[Clause]) -> None:
        self._affects: dict[Signature, dict[Signature, None]] = {}
        self._depends_on: dict[Signature, dict[Signature, None]] = {}
        defeasible, strict = [], []
        for rule in rules:
            head, conditions = signature(rule.head), list(map(signature, literals_read(rule.literals[1:])))
            for condition in conditions:
                self._link(condition, head)
            if rule.strict:
                strict += [(head, condition) for condition in conditions]
            else:
                defeasible.append(head)
        attackable = self.affected_by(defeasible)
        for head, condition in strict:
            if condition in attackable:
                self._link(head, condition)

    def _link(self, cause: Signature, effect: Signature) -> None:
        self._affects.setdefault(cause, {})[effect] = None
        self._depends_on.setdefault(effect, {})[cause] = None

    def affected_by(self, causes: Iterable[Signature]) -> dict[Signature, Signature]:
        """The causes and all that can depend on them, each with its nearest cause."""
        return _reached(causes, self._affects)

    def bearing_on(self, predicate: Signature) -> Collection[Signature]:
        """The predicate, and all that its answers can depend on, nearest first."""
        return _reached([predicate], self._depends_on)


def _reached(starts: Iterable[Signature], links: Mapping[Signature, Iterable[Signature]]) -> dict[Signature, Signature]:
    origins = {start: start for start in starts}
    pending = list(origins)
    for one in pending:
        for other in links.get(one, ()):
            if other not in origins:
                origins[other] = origins[one]
                pending.append(other)
    return origins


class Secrets:
    """What a program hides, and the parts of it that may be reasoned with. `secrets_of` makes one."""

    def __init__(self, program: Program) -> None:
        self._program: Program = proxy(program)  # A strong reference would keep the program in `_KNOWN` for ever.
        self.reasons: dict[Signature, Signature] = {}
        """Each secret predicate, and the private one that makes it so."""
        self.disclosed: Collection[Signature] = program.settings.declared("disclose")
        self._parts: dict[frozenset[Signature], Program] = {}
        if program.settings.has_secrets:
            covered = (rule for rule in program.rules() if is_private(program.settings, rule))
            private = [*private_signatures(program.settings), *(signature(rule.head) for rule in covered)]
            # Those that a directive names come first, so that the blame falls on them.
            named = self.influences.affected_by(private_signatures(program.settings))
            self.reasons = self.influences.affected_by(private) | named

    @cached_property
    def influences(self) -> Influences:
        return Influences(self._program.rules())

    def is_secret(self, literal: Lit) -> bool:
        return signature(literal) in self.reasons

    def names_secret(self, clause: Clause) -> bool:
        return any(map(self.is_secret, literals_read(clause.literals)))

    def may_show(self, clause: Clause) -> bool:
        """Whether a clause may be seen, held or not. An aggregate over a secret predicate gives its values away."""
        aggregates = (Clause(literal) for literal in (clause.head, *clause.body) if literal[0] in AGGREGATES)
        return not (is_private(self._program.settings, clause) or any(map(self.names_secret, aggregates)))

    def hidden_from(self, query: Lit) -> frozenset[Signature]:
        """The predicates to leave out for a query: every secret one, unless it bears on a query that is disclosed."""
        is_disclosed = self.is_secret(query) and signature(query) in self.disclosed
        return frozenset(self.reasons).difference(self.influences.bearing_on(signature(query)) if is_disclosed else ())

    def without(self, hidden: frozenset[Signature]) -> Program:
        if hidden not in self._parts:
            self._parts[hidden] = self._program.without(hidden)
        return self._parts[hidden]

    @cached_property
    def showable(self) -> Program:
        """The clauses that may be seen. No other term may reach a client."""
        program = self._program
        partly = {signature(rule.head) for rule in program.rules() if not self.may_show(rule)}
        partly.update(private_signatures(program.settings))
        wholly = {(guard.target[0], guard.arity) for guard in program.settings.guards if guard.directive == "private"}
        clauses = (
            Clause(clause.head, clause.body, clause.assumed, clause.strict)
            for _, predicate in predicates_of(program, sorted(partly - wholly))
            for clause in (*map(Clause, predicate.stored_facts()), *predicate.rules())
            if signature(clause.head) in partly
        )
        return program.without(partly).changed([(clause, None) for clause in clauses if self.may_show(clause)])


_KNOWN: WeakKeyDictionary[Program, Secrets] = WeakKeyDictionary()


def secrets_of(program: Program) -> Secrets:
    """They are worked out once for each version of a program, and may be used for as long as the caller holds it."""
    if program not in _KNOWN:
        _KNOWN[program] = Secrets(program)
    return _KNOWN[program]


def reasoned_with(program: Program, query: Lit) -> Program:
    """The part of a program from which an outsider's query is answered."""
    secrets = secrets_of(program)
    hidden = secrets.hidden_from(query)
    return secrets.without(hidden) if hidden else program


def describe(program: Program) -> list[str]:
    """A line for each secret predicate, which says what makes it so."""
    secrets, lines = secrets_of(program), []
    for predicate, cause in secrets.reasons.items():
        if predicate[1] == 0 and predicate[0] in program.settings.labels and not program.mentions(predicate[:1]):
            continue
        reason = "is private" if cause == predicate else f"can depend on {spell_signature(cause)}, which is private"
        treatment = "its answers are disclosed" if predicate in secrets.disclosed else "queries about it are withheld"
        lines.append(f"secret: {spell_signature(predicate)} {reason}; {treatment}")
    return lines
