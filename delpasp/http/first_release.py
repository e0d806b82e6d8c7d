"""Speaking to a client of release 0.1, whose language differs from today's in a few ways.

It takes `"True"` and `true`, or `"9:30"` and `"09:30"`, for different constants, so it gets its own spelling back. And
it reads no variable in a ground rule, so the `_` of `not owes(jon, _)` travels as a constant. It takes an emoji
that is newer than its Python for a control character, so those are spelled out.

>>> interpreter = Interpreter('ok("True")')
>>> interpreter.spoken('ok(true) -< not owes(jon, _)')
'ok("True") -< not owes(jon, "<any _>")'
>>> interpreter.heard(_)
'ok(true) -< not owes(jon, _)'
"""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import is_dataclass, replace
from typing import Any, TypeVar

from delpasp.language.constants import constant
from delpasp.language.spelling import spell
from delpasp.language.tokens import TOKEN, starts_variable, unquote

T = TypeVar("T")

_NOT_PROGRAM_TEXT = ("kind", "strategy", "preference", "expert")


def is_from_first_release(body: bytes) -> bool:
    """Such a client writes out every field of a topic that it knows, and so does each later one."""
    return b'"known":' in body and b'"names_unknown":' not in body


def translated(message: T, translate: Callable[[str], str]) -> T:
    """The message with each of its literals and clauses translated."""
    value: Any = message
    if isinstance(value, str):
        value = translate(value)
    elif isinstance(value, tuple):
        value = tuple(translated(part, translate) for part in value)
    elif is_dataclass(value) and not isinstance(value, type):
        parts = {name: part for name, part in vars(value).items() if name not in _NOT_PROGRAM_TEXT}
        value = replace(value, **{name: translated(part, translate) for name, part in parts.items()})
    return value  # type: ignore[no-any-return]


class Interpreter:
    """For one question, which it hears before it speaks the reply."""

    def __init__(self, query: str) -> None:
        self._constants = {_today(token): token for token in re.findall(TOKEN, query) if _today(token) != token}
        self._clauses: dict[str, str] = {}

    def heard(self, text: str) -> str:
        meant = _by_token(text, _today)
        self._clauses.setdefault(meant, text)
        return meant

    def spoken(self, text: str) -> str:
        if text in self._clauses:
            return self._clauses[text]
        rule, arrow, _ = text.rpartition(" -< true") if text.endswith(" -< true") else (text, "", "")
        return _by_token(rule, self._as_before) + arrow

    def _as_before(self, token: str) -> str:
        if token.startswith('"') and token not in self._constants:
            return re.sub("[\U00010000-\U0010ffff]", lambda found: f"\\U{ord(found[0]):08x}", token)
        return f'"<any {token}>"' if token and starts_variable(token) else self._constants.get(token, token)


def _today(token: str) -> str:
    if variable := re.fullmatch(r'"<any (\w+)>"', token):
        return variable[1]
    with suppress(ValueError):
        if re.fullmatch('".*"', token):
            return spell(constant(unquote(token)))
    return token


def _by_token(text: str, translate: Callable[[str], str]) -> str:
    return re.sub(TOKEN, lambda found: found[0].removesuffix(found[1]) + translate(found[1]), text)
