"""The claims that disagree with a claim, found without trying every literal of the program.

With `~flies <- penguin`, `flies` disagrees with `~flies` and also with `penguin`. To find them, we walk forwards from
the claim over strict rules, and from each literal that we reach, and from its complement, backwards again. Only what
those walks meet can be an opponent. `encodings/attacks.lp` has clingo say which of them are.
"""

from __future__ import annotations

from delpasp.dialectics.closure import PREMISE
from delpasp.limits import check_time
from delpasp.search.supports import Supports


def opponents(supports: Supports, claim: int) -> list[int]:
    """For the claim of an argument, the derivable literals with which it and Π give a complementary pair."""
    cone, derivable = supports.cone, supports.derivable
    is_strict_truth = cone.is_strict_truth
    if not cone.uses[claim]:
        if not cone.rules[claim ^ 1]:
            return []
        if not any(cone.strict[rule] for rule in cone.rules[claim ^ 1]):
            return [claim ^ 1] if derivable(claim ^ 1) else []
    follows = dict.fromkeys(cone.forward([(claim, PREMISE)], {}))

    def strict_rules(literal: int) -> list[int]:
        return [] if literal in follows else [rule for rule in cone.rules[literal] if cone.strict[rule]]

    found = dict.fromkeys(literal ^ 1 for literal in follows if not is_strict_truth[literal ^ 1])
    for literal in cone.forward([(claim, PREMISE)], {}, holds=lambda _: True):
        if not (is_strict_truth[literal ^ 1] or cone.rules[literal ^ 1]):
            continue
        rules = cone.backward([one for one in (literal, literal ^ 1) if not is_strict_truth[one]], strict_rules)
        parts = dict.fromkeys(part for rule in rules for part in (cone.head[rule], *cone.needs[rule]))
        parts.update({} if is_strict_truth[literal ^ 1] else {literal ^ 1: None})
        candidates = [part for part in parts if part not in follows and part not in found and derivable(part)]
        if candidates:
            from delpasp.asp.problems import attackers

            check_time()
            known = [part for part in (literal, *parts) if part in follows]
            found.update(dict.fromkeys(attackers(cone, known, candidates, rules)))
    return list(filter(derivable, found))
