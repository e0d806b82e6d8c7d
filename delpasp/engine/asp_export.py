"""A program's arguments as one problem for clingo: the engine's own encodings, and ground facts in readable strings."""

from __future__ import annotations

from collections.abc import Sequence

from delpasp.asp.problems import argument_facts
from delpasp.asp.solver import encoding
from delpasp.grounding.memo import Memo
from delpasp.limits import check_time
from delpasp.search.arena import Arena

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


def to_asp(arena: Arena, claims: Sequence[int]) -> str:
    cone, supports = arena.cone, arena.supports
    literals: Memo[int, str] = Memo(lambda literal: _string(cone.literal(literal)))
    names: Memo[int, str] = Memo(lambda rule: _string(cone.clause(rule)))
    strict = [claim for claim in claims if cone.is_strict_truth[claim]]
    argued = [claim for claim in claims if not cone.is_strict_truth[claim] and supports.derivable(claim)]
    rules = cone.backward(argued, supports.viable.__getitem__)
    facts = [f"query({literals[claim]})." for claim in argued]
    facts += argument_facts(cone, rules, cone.consequences(rules), literals, names)
    facts += [f"query({literals[claim]}). rule(given({literals[claim]}),{literals[claim]})." for claim in strict]
    return "\n".join([_HEADER, encoding("arguments"), encoding("minimal"), "% The ground program.", *facts, ""])


def _string(value: object) -> str:
    """Literals and rules are spelled without control characters, so these two escapes are all that is needed."""
    check_time()
    return '"' + str(value).replace("\\", "\\\\").replace('"', '\\"') + '"'
