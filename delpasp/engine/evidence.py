"""What specificity saw when it compared two arguments, as literals."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from delpasp.dialectics.arguments import Arg
from delpasp.dialectics.specificity import assumption_token, presumption_token
from delpasp.grounding.cone import Cone
from delpasp.language.spelling import Literal


class Evidence(NamedTuple):
    literal: Literal
    kind: str = "literal"
    """literal; or under more_specific also assumption, for `not literal`, and presumption."""


def as_evidence(cone: Cone, argument: Arg, parts: Collection[int]) -> list[Evidence]:
    """Literals, and the tokens of an argument's rules."""
    tokens = {}
    for rule in argument.rules if any(part < 0 for part in parts) else ():
        tokens[presumption_token(cone.head[rule])] = Evidence(cone.literal(cone.head[rule]), "presumption")
        tokens.update(
            {assumption_token(one): Evidence(cone.literal(one), "assumption") for one in cone.assumptions[rule]}
        )
    return [tokens.get(part) or Evidence(cone.literal(part)) for part in parts]
