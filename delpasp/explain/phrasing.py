"""Literals and comparisons in words, by `#phrase` where there is one.

>>> import delpasp
>>> words = Phrasing(delpasp.parse('#phrase owes(P, Q) "{P} owes money to {Q}".').program)
>>> words.condition(("owes", "jon", "Acme Ltd")), words.condition(("~rich", "jon"))
('jon owes money to Acme Ltd', 'not rich(jon)')
>>> words.condition(("income", "cy", 15000)), words.test(("<", 15000, 20000))
('the income of cy is 15000', ('15000', 'is below 20000'))
"""

from __future__ import annotations

import re

from delpasp.errors import printable
from delpasp.explain.wording import capitalised, listed
from delpasp.knowledge.program import Program
from delpasp.language import dates
from delpasp.language.builtins import Undefined, evaluate
from delpasp.language.directives import Phrase
from delpasp.language.operators import BUILT_INS, IN, IS, OPERATIONS, is_operation
from delpasp.language.spelling import spell
from delpasp.language.terms import LIST, Lit, Local, Term, Var, atom, is_ground, opened

_IN_TIME = {"below": "before", "above": "after", "at most": "no later than", "at least": "no earlier than"}
_NO_NOUN = re.compile(r"(is|has|in|on|at|can|was|[a-z]{3,}ed)_.*|.*(ed|wn|orn|ing|_(by|to|of|in|on|at|for)|[^su]s)")
"""Names such as `filed`, `owes` and `born_in`, with which "the ... of ann" would be poor English."""
_NOUN = r"(^|\b(?:for|of|on|by|in|at|from) )(?:the |an? )?(?!(?:from|with|until|since|after|before|about) )(\w{4,}) "
"""A word that says what the value after it is, as in "claim {C} is for flight {F}"."""


class Phrasing:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._verbatim: set[str] = set()
        """The names and values that have been said. A sentence that opens with one leaves its case alone."""

    def value(self, term: Term) -> str:
        """A constant has no quotes."""
        if isinstance(term, Var | Local):
            return "anything"
        words = printable(term) if isinstance(term, str) and term else spell(term)
        self._verbatim.add(words)
        return words

    def clause(self, literal: Lit) -> str | None:
        """The literal as a clause of English, if there is a way."""
        # A phrase for `fare(C, free)` comes before one for `fare(C, F)`.
        phrases = sorted(self._program.phrases(literal[0]), key=lambda phrase: -sum(map(is_ground, phrase.literal)))
        said = (self._with_unknowns(phrase, literal).say(opened(literal), self.value) for phrase in phrases)
        if words := next(filter(None, said), None):
            return printable(words.removesuffix(".") if not words.endswith("...") else words)
        if literal != atom(literal):
            return (words := self.clause(atom(literal))) and f"it is not so that {words}"
        if is_ground(opened(literal)) and self._is_attribute(literal):
            return f"the {literal[0].replace('_', ' ')} of {self.value(literal[1])} is {self.value(literal[2])}"
        return None

    def _with_unknowns(self, phrase: Phrase, literal: Lit) -> Phrase:
        """With words such as "any date" or "any flight" for the values that the literal leaves open."""
        text = phrase.text
        for place, (variable, term) in enumerate(zip(phrase.literal, literal, strict=False)):
            if isinstance(variable, Var) and isinstance(term, Var | Local):
                slot = re.escape(f"{{{variable.name}}}")
                text = re.sub(_NOUN + slot, r"\1any \2", text)
                kind = self._kind(literal, place)
                if kind == "number":
                    text = re.sub(rf"(?<= of )[$€£]?{slot}%?", "any amount", text)
                elif kind:
                    text = re.sub(rf"\b(on|at|from|until|since|before|after|by) {slot}", rf"\1 any {kind}", text)
        return Phrase(phrase.literal, text)

    def _kind(self, literal: Lit, place: int) -> str | None:
        """`number`, `date` or `time`, by the first value that is stored at this place."""
        for block in self._program.predicate(literal[0]).blocks:
            if block.table:
                values = block.table.columns[place - 1].values() if block.table.arity == len(literal) - 1 else iter(())
            else:
                values = (fact[place] for fact in block.rows if len(fact) == len(literal))
            for value in values:
                if isinstance(value, str):
                    return dates.kind(value) and ("time" if dates.kind(value) == "time" else "date")
                return None if isinstance(value, tuple) else "number"
        return None

    def _is_attribute(self, literal: Lit) -> bool:
        """Whether a noun is given a number or a date, or is the heading of the value's column."""
        name = literal[0]
        if len(literal) != 3 or len(name) < 3 or not name.isidentifier() or _NO_NOUN.fullmatch(name):
            return False
        subject, value = literal[1:]
        if isinstance(value, tuple) or isinstance(subject, tuple) or value in ("true", "false"):
            return False
        if self.heading(literal, 2) == name.replace("_", " "):
            return True
        return isinstance(subject, str) and (not isinstance(value, str) or bool(dates.kind(value)))

    def heading(self, literal: Lit, place: int) -> str | None:
        """The noun above the column that an argument of a fact comes from."""
        tables = (block.table for block in self._program.predicate(literal[0]).blocks if block.table)
        name = next((table.columns[place - 1].name for table in tables if table.arity == len(literal) - 1), "").lower()
        is_noun = re.fullmatch(r"[^\W\d][\w ]+", name) and not _NO_NOUN.fullmatch(name)
        return name.replace("_", " ") if is_noun else None

    def _bare(self, literal: Lit) -> str:
        self._verbatim.add(words := spell(atom(literal)))
        return words

    def condition(self, literal: Lit) -> str:
        """For use after "because"."""
        return self.clause(literal) or f"{'not ' * (literal != atom(literal))}{self._bare(literal)}"

    def conclusion(self, literal: Lit) -> str:
        """For use as a sentence."""
        return (
            self.clause(literal) or f"{self._bare(literal)} {'holds' if literal == atom(literal) else 'does not hold'}"
        )

    def question(self, literal: Lit) -> str:
        """For use as a noun."""
        return f"whether {words}" if (words := self.clause(literal)) else self.condition(literal)

    def topic(self, literal: Lit, joint: str = "that") -> str:
        """For use after "the rule" or "an argument"."""
        if words := self.clause(literal):
            return f"{joint} {words}"
        return f"{'for' if literal == atom(literal) else 'against'} {self._bare(literal)}"

    def presumption(self, literal: Lit) -> str:
        words = self.clause(literal)
        return f"it is presumed that {words}" if words else f"{self.condition(literal)} is presumed"

    def statement(self, literal: Lit) -> str:
        """For use after a verb such as "shows"."""
        return f"that {words}" if (words := self.clause(literal)) else self.condition(literal)

    def absence(self, literal: Lit) -> str:
        words = self.statement(literal)
        lacks_value = re.fullmatch(r"that (the .*?),? (is|are|was|were) anything", words)
        return f"nothing gives {lacks_value[1]}" if lacks_value else f"nothing shows {words}"

    def test(self, literal: Lit, holds: bool = True) -> tuple[str, str]:
        """The subject of a built-in and what is said of it. If it does not hold, the opposite is said."""
        name, left, right = literal
        if name == IS and holds:
            return self._expression(right), f"is {self.value(left)}"
        if name == IS and _result(right) != right:
            return self._expression(right), f"is {self.value(_result(right))}, and not {self.value(left)}"
        verb = BUILT_INS[name].words if holds else BUILT_INS[name].denial
        result = _result(right)
        if isinstance(result, str) and dates.kind(result):
            verb = re.sub("|".join(_IN_TIME), lambda found: _IN_TIME[found[0]], verb)
        if name == IN and isinstance(right, tuple) and right[0] == LIST:
            other = listed(map(self.value, right[1:]), joint="or")
        else:
            other = self._expression(right) if result == right else f"{self.value(result)} ({self._expression(right)})"
        if _result(left) == left:
            return self._expression(left), f"{verb} {other}"
        return self._expression(left), f"is {self.value(_result(left))}, which {verb} {other}"

    def _expression(self, term: Term) -> str:
        if not is_operation(term):
            return self.value(term)
        words = OPERATIONS[term[0]].words
        operands = [f"({self._expression(one)})" if is_operation(one) else self.value(one) for one in term[1:]]
        if len(operands) != words.count("{"):
            return spell(term)
        if all(isinstance(one, str) and dates.kind(one) == "date" for one in term[1:]) and " minus " in words:
            words = "the number of days from {1} to {0}"
        return re.sub(r"^(1 \w+)s ", r"\1 ", words.format(*operands))  # "1 month after", not "1 months after"

    def sentence(self, words: str) -> str:
        is_verbatim = any(words.startswith(one) and not words[len(one) :][:1].isalnum() for one in self._verbatim)
        return f"{words if is_verbatim else capitalised(words)}{'' if words.endswith('...') else '.'}"


def _result(term: Term) -> Term:
    """The value of a piece of arithmetic, or else the term itself."""
    try:
        return evaluate(term) if is_operation(term) and is_ground(term) else term
    except Undefined:
        return term
