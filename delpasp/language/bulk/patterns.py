"""Patterns for plain statements: facts and rules with no label, variable or built-in.

They are made from the tokenizer's own, and accept only what the parser would read in the same way. Each leaves out
whatever its text does not use, which makes it quicker both to compile and to match. `(?:x|)` is quicker than `x?`.
"""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple

from delpasp.language.constants import BOOLEANS
from delpasp.language.dates import DAY
from delpasp.language.operators import IS
from delpasp.language.source import beyond_ascii
from delpasp.language.tokens import COMMENT, DECIMAL, KEYWORDS, NAME_TAIL, QUOTED

DEEPEST = 3
"""How deeply the terms of a plain statement may nest. The patterns double in size with each level."""
LONG = 50_000
"""The characters in a text for which patterns that are slower to compile and quicker to match pay."""

STRICT = frozenset({"<-", "←"})

_DATE = (
    "(?:19|20)[0-9]{2}-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)"
    "|(?:0[13578]|1[02])-31)"
)
"""Only dates that exist. The parser knows which years have a 29 February."""
_RESERVED = "|".join(sorted(KEYWORDS | {IS}))


class Features(NamedTuple):
    """What a text may hold."""

    capitals: str | None = None
    """The capital letters beyond A to Z, or None if the text is ASCII."""
    quotes: str = ""
    has_comments: bool = False
    is_long: bool = False
    depth: int = 0
    has_not: bool = False
    has_values: bool = False
    """Whether there are dates or capitalised booleans without quotes."""
    has_variables: bool = False

    @classmethod
    def of(cls, text: str) -> Features:
        capitals = None if text.isascii() else "".join(filter(str.isupper, beyond_ascii(text)))
        quotes = "".join(quote for quote in "\"'" if quote in text)
        is_long = len(text) >= LONG  # Searching a long text for a word is slow, so its `not` is left to `wider`.
        return cls(capitals, quotes, "%" in text or "/" in text, is_long, has_not=not is_long and "not " in text)

    def wider(self, statement: str) -> Features:
        """These features, and those that a statement of a long text seems to need."""
        return self._replace(
            depth=DEEPEST if re.search(r"\([^()\[]*+[(\[]", statement) else self.depth,
            has_not=self.has_not or "not " in statement,
            has_values=self.has_values or bool(re.search("|".join([DAY, *BOOLEANS]), statement)),
        )

    def compiled(self, pattern: str) -> re.Pattern[str]:
        return re.compile(pattern, re.ASCII if self.capitals is None else 0)

    def gap(self) -> str:
        comments = rf"(?:%[^\r\n]*+\s*+|)(?:(?=[%/])(?>(?:(?:{COMMENT})\s*+)*)|)"
        return r"\s*+" + comments * self.has_comments

    def arrows(self) -> tuple[str, str]:
        """The strict arrow, and either arrow."""
        return ("<-", "-<|<-") if self.capitals is None else ("(?:<-|←)", "-<|<-|⤙|←")

    def word(self) -> str:
        return ("[a-z]" if self.capitals is None else rf"[^\W\d_A-Z{self.capitals}]") + NAME_TAIL

    def name(self) -> str:
        return rf"~?+(?!(?:{_RESERVED})\b)(?:{self.word()}|[A-Z]\w*+)"

    def quoted(self, quote: str) -> str:
        undecoded = "" if self.capitals is None else r"\ud800-\udfff"
        characters = rf"[^{quote}\\\r\n\0{undecoded}]*+"
        escape = r"""\\[nrt\\"']""" + "|''" * (quote == "'")
        return rf"{quote}{characters}(?:{quote}(?!')|(?>(?:(?:{escape}){characters})+){quote})"

    def term(self, depth: int) -> str:
        others = [_DATE, *BOOLEANS] * self.has_values  # A date comes first, since its year would pass for a number.
        others += [f"-?+{DECIMAL}", *map(self.quoted, self.quotes)]
        others += [rf"[A-Z_{self.capitals or ''}]\w*+"] * self.has_variables
        if not depth:
            return f"(?:{'|'.join([self.word(), *others])})"
        inner = self.term(depth - 1)
        compound = rf"(?!is\(){self.word()}(?:\(" + _listed(inner, r"\)", False) + "|)"
        return "(?:" + "|".join([compound, *others, r"\[(?:\]|" + _listed(inner, r"\]", False) + ")"]) + ")"

    def arguments(self) -> str:
        return r"\(" + _listed(self.term(self.depth), r"\)", self.is_long and not self.depth)

    def body(self) -> str:
        """What follows an arrow, with the dot."""
        literal, unrolled = rf"{self.name()}(?:{self.arguments()}|)", self.is_long and not self.depth
        body = _listed(literal, r"\.", unrolled)
        if self.has_not:  # It may follow only a defeasible arrow.
            body = "(?<=[<⤙])" + _listed(rf"(?:not\s++|){literal}", r"\.", unrolled) + "|" + body
        return rf"{body}|\s*+true\s*+\."

    def inside(self, depth: int) -> str:
        """The text between a pair of brackets that is known to be valid."""
        if not depth and not self.quotes:
            return r"[^)]*+"
        parts = [QUOTED] * bool(self.quotes) + ([rf"\({self.inside(depth - 1)}\)"] if depth else [])
        return rf"""(?>(?:[^()"']++|{"|".join(parts)})*)"""


def _listed(item: str, closer: str, unrolled: bool) -> str:
    """Items with commas between them, and then the closer."""
    item = rf"\s*+{item}\s*+"
    if unrolled:
        return rf"{item}(?:{closer}|(?>(?:,{item})+){closer})"
    return rf"(?>(?:{item}(?:,(?!\s*+{closer})|(?={closer})))+){closer}"


@cache
def checker(features: Features) -> re.Pattern[str]:
    """A rule, or neighbouring facts with one name. The groups are the name and a rule's arrow, or else all the rest."""
    gap, name, arguments = features.gap(), features.name(), features.arguments()
    strict, arrow = features.arrows()
    end = rf"\s*+(?:{strict}\s*+true\s*+|)\.(?![0-9])"  # A dot before a digit starts a number.
    more = rf"(?:(?={gap}\1\()(?>(?:{gap}\1{arguments}{end})*)|)" * features.is_long
    rule = rf"\s*+({arrow})(?:{features.body()})(?![0-9])"
    return features.compiled(rf"{gap}({name})(?:{arguments}|)(?:{end}{more}|{rule})|((?s:.+))")


@cache
def gap(features: Features) -> re.Pattern[str]:
    return features.compiled(features.gap())


@cache
def rule(features: Features) -> re.Pattern[str]:
    """A clause that may have a label and variables, or a priority.

    The groups are a priority's two labels, and a clause's label, name, arguments, arrow and body.
    """
    features = features._replace(is_long=False, has_not=True, has_values=False, has_variables=True)
    label = rf"(?!~){features.name()}"
    clause = rf"({features.name()})({features.arguments()}|)\s*+(?:\.|({features.arrows()[1]})({features.body()}))"
    return features.compiled(rf"({label})\s*+>\s*+({label})\s*+\.|(?:({label})\s*+:\s*+|){clause}")


@cache
def splitter(features: Features) -> re.Pattern[str]:
    """A checked statement. The groups are its name, its arguments, and a rule's arrow and body."""
    inside, (strict, arrow) = features.inside(features.depth), features.arrows()
    rule = rf"({arrow})\s*+((?>(?:[^.(]++|\({inside}\))*))"
    head = rf"(~?+\w{NAME_TAIL})(?:\(({inside})\)|)"
    return features.compiled(rf"{features.gap()}{head}\s*+(?:{strict}\s*+true\s*+\.|\.|{rule}\.)")


@cache
def condition(features: Features) -> re.Pattern[str]:
    """A literal in a checked body. The groups are its name and its arguments."""
    return features.compiled(rf"([^\s,(]++)(?:\(({features.inside(features.depth)})\)|)")


@cache
def query() -> re.Pattern[str]:
    """A literal. The groups are its name and its arguments, the latter with their brackets."""
    features = Features()
    return features.compiled(rf"({features.name()})({features.arguments()}|)\.?")
