"""From clauses and arguments to the text in a message, and back. Text is only parsed, so it cannot name a file."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import TypeVar

from delpasp.errors import DelpError, printable
from delpasp.knowledge.secrets import Signature
from delpasp.language.clauses import Argument, Clause
from delpasp.language.directives import Declaration, Statement
from delpasp.language.parser import parse_clause
from delpasp.language.reader import read_query, read_statements
from delpasp.language.source import Source
from delpasp.language.terms import Lit, is_ground
from delpasp.session.messages import (
    Attack,
    Case,
    Clauses,
    DenierQuestion,
    MessageError,
    PreferenceQuestion,
    Question,
    Review,
)

T = TypeVar("T")

_SHORT = 300
"""Questions repeat their clauses, so those up to this length are parsed once. Longer ones would fill the memory."""


def texts(clauses: Iterable[Clause]) -> Clauses:
    return tuple(dict.fromkeys(map(str, clauses)))


def case_of(argument: Argument, support: Iterable[Clause] = ()) -> Case:
    return Case(str(argument.claim), texts(argument.rules), texts(support))


def attacks_in(question: PreferenceQuestion | DenierQuestion) -> list[Attack]:
    if isinstance(question, PreferenceQuestion):
        return [question.attack]
    return [attack for attack in (question.attack, question.previous) if attack]


def cases_in(question: PreferenceQuestion | DenierQuestion) -> list[Case]:
    """The objection, and the points that come with it."""
    objection = question.attacker if isinstance(question, PreferenceQuestion) else question.denier
    return [objection, *(attack.point for attack in attacks_in(question))]


def carried(question: Question) -> list[Clause]:
    """The client's clauses that a question rests on."""
    if isinstance(question, Review):
        return list(map(read_clause, question.clauses))
    if not isinstance(question, PreferenceQuestion | DenierQuestion):
        return []
    found = [text for case in cases_in(question) for text in (*case.rules, *case.support)]
    found += [text for attack in attacks_in(question) for text in attack.disagreement]
    return list(map(read_clause, dict.fromkeys(found)))


def _parsed(parse: Callable[[str], T], text: str) -> T:
    try:
        return parse(text)
    except DelpError as error:
        raise MessageError(f"`{printable(text[:80])}` cannot be read: {error.message}") from None


def read_clause(text: str) -> Clause:
    return (_read_cached if len(text) < _SHORT else _read)(text)


def _read(text: str) -> Clause:
    clause = _parsed(parse_clause, text)
    return Clause(clause.head, clause.body, clause.assumed, clause.strict)


_read_cached = lru_cache(maxsize=4096)(_read)


def read_pattern(text: str) -> Lit:
    return _parsed(read_query, text)


def read_claim(text: str) -> Lit:
    claim = read_pattern(text)
    if not is_ground(claim):
        raise MessageError("a claim in a message has variables")
    return claim


def read_ground(clauses: Clauses, *, strict: bool) -> list[Clause]:
    found = list(map(read_clause, clauses))
    if not all(clause.is_ground and clause.strict == strict for clause in found):
        raise MessageError(
            f"a message has something else in place of a ground {'strict' if strict else 'defeasible'} clause"
        )
    return found


def read_argument(case: Case) -> Argument:
    return Argument(read_claim(case.claim), read_ground(case.rules, strict=False))


def read_statement(text: str) -> Statement:
    """One whole statement, with its label and its dot."""
    found = _parsed(lambda text: read_statements(Source(text, "<message>")), text)
    if len(found) != 1:
        raise MessageError(f"`{printable(text[:80])}` is not one statement")
    return found[0][0]


def read_signature(text: str) -> Signature:
    """A predicate that is written as `name/arity`."""
    try:
        declaration = read_statement(f"#personal {text}.")
    except MessageError:
        declaration = None
    if not isinstance(declaration, Declaration):
        raise MessageError(f"`{printable(text[:80])}` is not a predicate; write its name and arity, as in allergic/1")
    return declaration.name, declaration.arity
