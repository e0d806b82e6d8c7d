"""Realistic programs, made from a seed. Each knows its answers by a direct computation that uses no argumentation."""

import random
from collections.abc import Callable
from typing import NamedTuple


class Workload(NamedTuple):
    rules: str
    tables: dict[str, list[tuple]]
    pattern: str
    """A query with one `{}` for an individual."""
    individuals: list[str]
    expected: Callable[[str], str]
    client: str
    """A client with objections, to be given the same tables."""


LENDING = """
risky(P) -< score(P, S), S < 550.
risky(P) -< works_at(P, F), failing(F).
~risky(P) -< works_at(P, F), failing(F), guarantor(P, G), solid(G).
solid(P) -< score(P, S), S >= 700.
failing(F) -< sector(F, S), slump(S).
~failing(F) -< sector(F, S), slump(S), state_backed(F).
stretched(P) -< income(P, I), debt(P, D), D * 2 > I.
barred(P) <- lives_in(P, C), embargo(C).
~lend(P) <- barred(P).
lend(P) -< income(P, I), I >= 20000, not risky(P), not stretched(P).
"""


def lending(size, seed=1):
    """A policy with joins, arithmetic, and groups that many people share."""
    rng = random.Random(seed)
    people, firms = [f"p{n}" for n in range(size)], [f"f{n}" for n in range(size // 50 + 1)]
    score = {p: rng.randrange(450, 850) for p in people}
    income = {p: rng.randrange(10, 120) * 1000 for p in people}
    debt = {p: rng.randrange(1, 40) * 1000 for p in people if rng.random() < 0.5}
    works_at = {p: rng.choice(firms) for p in people}
    guarantor = {p: rng.choice(people) for p in people if rng.random() < 0.3}
    lives_in = {p: f"c{rng.randrange(40)}" for p in people}
    sector = {f: f"s{rng.randrange(10)}" for f in firms}
    backed = {f for f in firms if rng.random() < 0.3}

    def expected(p):
        if lives_in[p] == "c0":
            return "no"
        failing = sector[works_at[p]] in ("s0", "s1") and works_at[p] not in backed
        vouched = p in guarantor and score[guarantor[p]] >= 700
        in_slump = sector[works_at[p]] in ("s0", "s1")
        if score[p] < 550 and in_slump and vouched:
            return None  # Two reasons for risk and one against: the outcome turns on the order of the moves.
        risky = score[p] < 550 or (failing and not vouched)
        return "yes" if income[p] >= 20000 and not risky and debt.get(p, 0) * 2 <= income[p] else "undecided"

    tables = {"score": score, "income": income, "debt": debt, "works_at": works_at, "guarantor": guarantor}
    tables = {name: list(table.items()) for name, table in (tables | {"lives_in": lives_in, "sector": sector}).items()}
    tables |= {"state_backed": [(f,) for f in sorted(backed)], "slump": [("s0",), ("s1",)], "embargo": [("c0",)]}
    client = "risky(P) -< works_at(P, F), failing(F). failing(F) -< sector(F, S), slump(S). ~lend(P) -< debt(P, _)."
    return Workload(LENDING, tables, "lend({})", people, expected, client)


NETWORK = """
reaches(X) -< link(n0, X), not out(X).
reaches(Y) -< reaches(X), link(X, Y), not out(Y).
out(X) -< alarm(X).
~out(X) -< alarm(X), drill(X).
"""


def network(size, seed=1):
    """Recursion over a random graph with three links a node, in which some nodes are out and some only seem to be."""
    rng = random.Random(seed)
    nodes = [f"n{n}" for n in range(size)]
    links = {node: sorted({rng.choice(nodes) for _ in range(3)}) for node in nodes}
    alarms = [node for node in nodes[1:] if rng.random() < 0.1 and node not in links["n0"]]
    drills = [node for node in alarms if rng.random() < 0.5]
    out, reached, pending = set(alarms) - set(drills), set(), ["n0"]
    for node in pending:
        new = [other for other in links[node] if other not in reached and other not in out]
        reached.update(new)
        pending += new
    tables = {"link": [(a, b) for a in nodes for b in links[a]], "alarm": [*zip(alarms)], "drill": [*zip(drills)]}
    expected = lambda node: "yes" if node in reached else "undecided"  # noqa: E731
    return Workload(NETWORK, tables, "reaches({})", nodes, expected, "out(X) -< alarm(X).")


GROUPS = """
within(U, G) <- member(U, G).
within(U, H) <- within(U, G), part_of(G, H).
~access(U) <- within(U, G), frozen(G).
access(U) -< within(U, G), licensed(G).
frozen(G) -< audit(G).
~frozen(G) -< audit(G), cleared(G).
"""


def groups(size, seed=1):
    """Strict rules that link many individuals: one doubt about a unit bears on all who are within it."""
    rng = random.Random(seed)
    users, units = [f"u{n}" for n in range(size)], size // 20 + 1
    member = {user: rng.randrange(units) for user in users}
    audited = {unit for unit in range(min(units // 50 + 1, 6), units) if rng.random() < 0.05}
    cleared = {unit for unit in audited if rng.random() < 0.5}

    def expected(user):
        unit, doubts = member[user], set()
        while unit:
            doubts |= {unit} & audited
            unit = (unit - 1) // 5
        return "undecided" if doubts - cleared else None if doubts else "yes"

    tables = {
        "member": [(user, f"g{unit}") for user, unit in member.items()],
        "part_of": [(f"g{unit}", f"g{(unit - 1) // 5}") for unit in range(1, units)],
        "licensed": [("g0",)],
        "audit": [(f"g{unit}",) for unit in sorted(audited)],
        "cleared": [(f"g{unit}",) for unit in sorted(cleared)],
    }
    return Workload(GROUPS, tables, "access({})", users, expected, "~access(U) -< member(U, G), audit(G).")


WORKLOADS = {"lending": lending, "network": network, "groups": groups}
