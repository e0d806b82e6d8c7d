"""Deciding the case that a request describes, under the same rules of privacy as a session.

A query on a predicate that is not secret is answered from the program less its secrets, so nothing in the response
can depend on them. For one that is secret but disclosed, only the answers and bindings are given: a reason would
name the rule that a private fact set off.
"""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Collection, Iterator, Set
from contextlib import nullcontext
from decimal import Decimal
from difflib import get_close_matches
from typing import Any, NoReturn

from pydantic import ValidationError

from delpasp.batch.json_terms import bindings_writer, quoted
from delpasp.checks.slips import unsupplied
from delpasp.engine.answers import AnswerCache
from delpasp.engine.dispute import Dispute
from delpasp.errors import LIKENESS, DelpError, LimitError, Notice, ProgramError, TimeLimitError, printable
from delpasp.explain.citations import unplaced
from delpasp.explain.crux import deciding_rules
from delpasp.explain.suggestions import nearest_names
from delpasp.explain.wording import listed
from delpasp.grounding.assembly import checked, prepare
from delpasp.http import wire
from delpasp.http.case_facts import CaseFacts
from delpasp.knowledge.program import Program, signature, terms_in
from delpasp.knowledge.secrets import Signature, reasoned_with, secrets_of
from delpasp.language.clauses import Clause
from delpasp.language.reader import read_query
from delpasp.language.spelling import spell
from delpasp.language.terms import Lit, Term, Var, is_ground
from delpasp.render.explanation import explain
from delpasp.session.expert import QuestionError

MAX_RESULTS = 10_000
"""So many results take a few seconds. A whole table is a job for `delpasp decide`."""


def check_decidable(program: Program, decided: Collection[Signature]) -> Iterator[Notice]:
    """Refuse a predicate that the program lacks, and a misspelt condition. Warn of what else the owner should know."""
    secrets = secrets_of(program)
    for name, arity in decided:
        named = f"{name}/{arity}"
        if not program.mentions(query := _any_case(name, arity)):
            advice = "".join(f"; did you mean {near}?" for near in nearest_names(program, query)[:1])
            raise ProgramError(printable(f"--decide names {named}, which the program does not have{advice}"))
        if secrets.is_secret(query) and (name, arity) not in secrets.disclosed:
            yield Notice(f"every decision on {named} will be withheld; to give its answers, add `#disclose {named}.`")
    unread = {name.lstrip("~") for name in program.names_with_facts()} - {name for name, _ in program.mentioned}
    for name, arity in sorted(unsupplied(program)) if decided else ():
        advice = f"if requests give its facts, declare `#input {name}/{arity}.`"
        for near in get_close_matches(name, unread, 1, LIKENESS):
            raise ProgramError(
                f"nothing supplies {name}/{arity}, and no rule reads {near}; make them agree, or {advice}"
            )
        yield Notice(f"nothing supplies {name}/{arity}; {advice}")


def _any_case(name: str, arity: int) -> Lit:
    return name, *(Var(f"X{n}") for n in range(arity))


def read_request(body: bytes) -> wire.DecisionRequest:
    """Raises ValueError. Python reads the JSON itself, since pydantic would round each decimal to a float."""
    try:
        value = json.loads(body, parse_float=Decimal, parse_constant=_not_a_number, object_pairs_hook=_object)
        return wire.DecisionRequest.model_validate(value)
    except ValidationError as error:
        raise ValueError(wire.flaw(error)) from None
    except (RecursionError, ArithmeticError):
        raise ValueError("it is nested too deeply, or has too large a number") from None


def _not_a_number(text: str) -> NoReturn:
    raise ValueError(f"{text} is not JSON; give null for an empty cell")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"it has the key `{printable(key[:80])}` twice")
    return found


class Decider:
    """A policy that is ready to decide the cases of some predicates. It keeps nothing of any request."""

    def __init__(self, program: Program, decided: Collection[Signature]) -> None:
        self._whole = program  # The secrets last only as long as their program does.
        self._secrets = secrets = secrets_of(program)
        self._programs = {one: reasoned_with(program, _any_case(*one)) for one in decided}
        self._facts = CaseFacts(secrets.showable if secrets.reasons else program)
        for part in self._programs.values():
            prepare(part)
        self._private_terms: Set[Term] = set()
        if any(one in secrets.reasons and one in secrets.disclosed for one in decided):
            self._private_terms = program.terms.keys() - secrets.showable.terms.keys()

    def decide(self, request: wire.DecisionRequest) -> list[str] | None:
        """Each result as JSON, or None if they are withheld."""
        query, secrets = self._query(request.query), self._secrets
        is_secret, named = secrets.is_secret(query), {name.removeprefix("~") for name in request.facts}
        if (is_secret and signature(query) not in secrets.disclosed) or any(n in named for n, _ in secrets.reasons):
            return None
        facts = self._facts.read(request.facts)
        if slip := self._facts.slip(query):
            raise QuestionError(f"in the query, {slip}")
        program = _with_facts(self._programs[signature(query)], facts)
        try:
            literals = [query] if is_ground(query) else AnswerCache(program).instances(query)
            if len(literals) > MAX_RESULTS:
                raise QuestionError(f"the query has over {MAX_RESULTS:,} instances; name the case in it")
            # A line or a row moves when a private fact is put above it, so even its number could tell.
            with unplaced() if secrets.reasons else nullcontext():
                results = {one: self._result(program, query, one, request.explain) for one in literals}
        except (QuestionError, TimeLimitError):
            raise
        except DelpError as error:
            raise (LimitError if isinstance(error, LimitError) else ProgramError)(self._message(error)) from None
        given = {literal: result for literal, result in results.items() if result}
        if is_secret and (terms_in(given).keys() & self._private_terms) - terms_in([query, *facts]).keys():
            return None
        return list(given.values())

    def _query(self, text: str) -> Lit:
        try:
            query = read_query(text)
        except DelpError as error:
            raise QuestionError(f"the query cannot be read: {error.message}") from None
        if signature(query) not in self._programs:
            raise QuestionError(f"this server decides only {listed([f'{n}/{arity}' for n, arity in self._programs])}")
        return query

    def _result(self, program: Program, query: Lit, literal: Lit, explains: bool) -> str | None:
        """As with `delpasp query`, an instance is left out if nothing argues for it or against it."""
        is_listed = literal is not query
        answer: str
        reason = explanation = "null"
        try:
            dispute = Dispute(program, None, literal[1:])
            answer = found = dispute.answer(literal)
            if is_listed and not dispute.is_argued(literal):
                return None
            if not self._secrets.is_secret(query):
                reason = quoted(deciding_rules(dispute, literal, found).text)
                if explains:
                    explanation = explain(program, None, literal, found).to_json().rstrip()
        except ProgramError as error:
            if not is_listed:
                raise
            answer, reason = "error", quoted(self._message(error))
        return (
            f'{{"query": {quoted(spell(literal))}, "answer": "{answer}", '
            f'"bindings": {bindings_writer(query)(literal)}, "reason": {reason}, "explanation": {explanation}}}'
        )

    def _message(self, error: DelpError) -> str:
        """Without the error's place, and for a program with secrets, without its values."""
        if not self._secrets.reasons:
            return error.message
        return "the reasoning reached a limit on size" if isinstance(error, LimitError) else "a built-in failed"


def _with_facts(program: Program, facts: list[Lit]) -> Program:
    clauses = list(map(Clause, facts))
    try:
        return checked(program.changed([(clause, None) for clause in clauses]), clauses) if clauses else program
    except ProgramError:
        raise QuestionError(
            "the facts contradict each other or the policy's strict rules, or fail a built-in"
        ) from None
