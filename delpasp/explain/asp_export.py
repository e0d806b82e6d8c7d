"""A program's arguments as one problem for clingo: the engine's own encodings, and ground facts in readable strings."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from delpasp.asp.solver import encoding
from delpasp.engine.dispute import Dispute
from delpasp.limits import check_time

OPTIONS = ("0", "--heuristic=Domain", "--enum-mode=domRec")

_HEADER = f"""\
% The arguments of a DeLP program. Run: clingo FILE {" ".join(OPTIONS)}
% Each answer set is one argument: claim(L), and its defeasible rules. Without those options clingo may also
% give sets of rules that are not minimal. Literals and rules are strings in DeLP's syntax.

% Choose a claim. The heuristic keeps the arguments for different claims from being compared for minimality.
1 {{ claim(L) : query(L) }} 1.
#heuristic claim(L) : query(L). [1, false]
#show claim(L) : claim(L).
#defined query/1. #defined rule/2. #defined body/2. #defined defeasible/1. #defined assumes/2.
#defined strict/2. #defined opposite/2. #defined refuted/1.
"""


def to_asp(dispute: Dispute, claims: Sequence[int]) -> str:
    facts = "".join(f"{fact}\n" for fact in _facts(dispute, claims))
    return "\n".join([_HEADER, encoding("arguments"), encoding("minimal"), f"% The ground program.\n{facts}"])


def _string(value: object) -> str:
    """Literals and rules are spelled without control characters, so these two escapes are all that is needed."""
    return '"' + str(value).replace("\\", "\\\\").replace('"', '\\"') + '"'


def _facts(dispute: Dispute, claims: Sequence[int]) -> Iterator[str]:
    cone, arguments = dispute.cone, dispute.arguments

    def literals(numbers: Iterable[int]) -> str:
        texts = [_string(cone.literal(number)) for number in numbers]
        return texts[0] if len(texts) == 1 else f"({'; '.join(texts)})"

    def live(rules: Iterable[int]) -> list[int]:
        return [rule for rule in rules if all(map(arguments.derivable, cone.needs[rule]))]

    for claim in claims:
        if cone.given[claim]:
            yield f"query({literals([claim])}). rule(given({literals([claim])}), {literals([claim])})."
        elif arguments.derivable(claim):
            yield f"query({literals([claim])})."
    goals = [claim for claim in claims if not cone.given[claim]]
    roles = {rule: ["rule"] for rule in cone.backward(goals, lambda literal: live(arguments.usable(literal)))}
    reached = list(dict.fromkeys(cone.head[rule] for rule in roles))
    known = set(reached)
    for literal in reached:
        for rule in live(cone.uses[literal]):
            if "strict" not in roles.setdefault(rule, []):
                roles[rule].append("strict")
            if cone.head[rule] not in known:
                known.add(cone.head[rule])
                reached.append(cone.head[rule])
    for rule, names in roles.items():
        check_time()
        text = _string(cone.clause(rule))
        yield from (f"{name}({text}, {literals([cone.head[rule]])})." for name in names)
        if not cone.strict[rule]:
            yield f"  defeasible({text})."
        for name, parts in (("body", cone.needs[rule]), ("assumes", cone.assumed[rule])):
            if parts:
                yield f"  {name}({text}, {literals(parts)})."
    for literal in reached:
        if cone.given[literal ^ 1]:
            yield f"refuted({literals([literal])})."
        elif literal ^ 1 in known and literal % 2 == 0:
            yield f"opposite({literals([literal])}, {literals([literal ^ 1])})."
