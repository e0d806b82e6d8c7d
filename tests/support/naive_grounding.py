"""Random programs with local variables, aggregates, lists and dates, grounded by trying every value.

Each computed condition is written twice, as program text and in plain Python, so nothing here comes from delpasp.
"""

from datetime import date, timedelta
from itertools import product
from typing import NamedTuple

from hypothesis import strategies as st
from oracle import Ground, Rule, chain

PEOPLE = (1, 2, 3)
DAYS = tuple(map(date.fromisoformat, ("2023-12-31", "2024-01-31", "2024-02-29", "2025-02-28")))
FACTS = [
    *(f"e({x}, {y})" for x, y in product(PEOPLE, PEOPLE)),
    *(f"f({x})" for x in PEOPLE),
    *(f"day({x}, {day})" for x, day in product(PEOPLE[:2], DAYS)),
]


def rows(truths, name):
    found = [one.partition("(")[2][:-1].split(", ") for one in truths if one.startswith(f"{name}(")]
    return [tuple(date.fromisoformat(cell) if "-" in cell[1:] else int(cell) for cell in row) for row in found]


def linked(truths, x, name="e"):
    return {b for a, b in rows(truths, name) if a == x}


def a_month_later(day):
    following = [day + timedelta(n) for n in range(63)]
    return max(one for one in following if one.month == day.month % 12 + 1 and one.day <= day.day)


def age(born, day):
    return sum((year, born.month, born.day) <= day.timetuple()[:3] for year in range(born.year + 1, day.year + 1))


# The values of N, given X and what the lower levels derive.
FIRST_LEVEL = {
    "N = #count{{A : e({X}, A)}}": lambda x, t: [len(linked(t, x))],
    "N = #count{{A : e(A, _)}}": lambda x, t: [len({a for a, _ in rows(t, "e")})],
    "N = #count{{A : path({X}, A), not f(A)}}": lambda x, t: [sum(f"f({a})" not in t for a in linked(t, x, "path"))],
    "N = #count{{A : f(A), not path(A, _)}}": lambda x, t: [sum(not linked(t, a, "path") for (a,) in rows(t, "f"))],
    "N = #count{{A : f(A), A = {X}}}": lambda x, t: [int(f"f({x})" in t)],
    "N = #sum{{B : e(_, B), B \\= {X}}}": lambda x, t: [sum({b for _, b in rows(t, "e")} - {x})],
    "N = #sum{{V, A : e(A, {X}), V is 2 - A}}": lambda x, t: [sum(2 - a for a, b in rows(t, "e") if b == x)],
    "N = #min{{A : e({X}, A)}}": lambda x, t: sorted(linked(t, x))[:1],
    "N = #max{{A : path({X}, A), A in [1, 2]}}": lambda x, t: sorted(linked(t, x, "path") & {1, 2})[-1:],
    "N in [0, {X}]": lambda x, t: [0, x],
    "N is max({X}, 2) - abs(1 - {X})": lambda x, t: [max(x, 2) - abs(1 - x)],
}
SECOND_LEVEL = {
    "N = #max{{B : size(_, B)}}": lambda x, t: sorted(b for _, b in rows(t, "size"))[-1:],
    "N = #count{{A : size(A, B), B >= {X}}}": lambda x, t: [len({a for a, b in rows(t, "size") if b >= x})],
}
TESTS_OF_N = {"{N} > 0": lambda n: n > 0, "{N} < 2": lambda n: n < 2, "{N} in [1, 3]": lambda n: n in (1, 3)}
TESTS_OF_A_DAY = {
    "{D} < 2024-02-01": lambda d: d < date(2024, 2, 1),
    "2024-03-01 - {D} =< 30": lambda d: (date(2024, 3, 1) - d).days <= 30,
    "{D} + 29 >= 2024-02-29": lambda d: d + timedelta(29) >= date(2024, 2, 29),
    "add_months({D}, 1) =< 2024-02-29": lambda d: a_month_later(d) <= date(2024, 2, 29),
    "years_between({D}, 2025-02-28) > 0": lambda d: age(d, date(2025, 2, 28)) > 0,
    "month({D}) + year({D}) in [2025, 2026]": lambda d: d.month + d.year in (2025, 2026),
}
PATHS = "path(X, Y) <- e(X, Y).\npath(X, Z) <- path(X, Y), e(Y, Z).\n"
HEADS = ["p({X})", "~p({X})", "q({X})", "~q({X})", "r({X}, {Y})", "~r({X}, {Y})", "s", "~s"]
ASSUMED = ["p(_)", "~p(_)", "q(_)", "r({X}, _)", "r(_, {X})", "r(L, L)", "~r(_, _)", "e({X}, _)", "size(_, {X})", "s"]


class Template(NamedTuple):
    """A rule. `{X}` and the like stand for its variables."""

    head: str
    body: tuple
    assumed: tuple = ()
    values: str | None = None
    test: str | None = None
    is_strict: bool = False

    def filled(self, **values):
        body = [*self.body, *filter(None, (self.values, self.test))]
        parts = (frozenset(one.format(**values) for one in part) for part in (body, self.assumed))
        return Rule(self.head.format(**values), *parts)

    def text(self):
        return self.filled(X="X", Y="Y", N="N", D="D").text("<-" if self.is_strict else "-<")

    def instances(self, truths):
        """Each instance whose computed conditions hold, with those conditions."""
        for x, y, day in product(PEOPLE, PEOPLE, DAYS if self.test in TESTS_OF_A_DAY else DAYS[:1]):
            for n in (FIRST_LEVEL | SECOND_LEVEL)[self.values](x, truths) if self.values else [None]:
                if self.test is None or (TESTS_OF_N | TESTS_OF_A_DAY)[self.test](n if self.values else day):
                    values = {"X": x, "Y": y, "N": n, "D": day}
                    computed = {one.format(**values) for one in (self.values, self.test) if one}
                    named = {one: one.replace("N ", f"{n} ", 1) if one[0] == "N" else one for one in computed}
                    rule = self.filled(**values)
                    yield rule._replace(body=frozenset(named.get(one, one) for one in rule.body)), named.values()


@st.composite
def templates(draw):
    head, is_strict = draw(st.sampled_from(HEADS)), draw(st.integers(0, 5)) == 5
    body = ["e({X}, {Y})" if "Y" in head else "f({X})", *draw(st.lists(st.sampled_from(HEADS[:4]), max_size=1))]
    assumed = [] if is_strict else draw(st.lists(st.sampled_from(ASSUMED), max_size=2, unique=True))
    values = test = None
    match draw(st.sampled_from(["plain", "number", "day"])):
        case "number":
            values = draw(st.sampled_from([*FIRST_LEVEL, *SECOND_LEVEL]))
            test = draw(st.sampled_from(list(TESTS_OF_N)))
        case "day":
            body.append("day({X}, {D})")
            test = draw(st.sampled_from(list(TESTS_OF_A_DAY)))
    return Template(head, tuple(body), tuple(assumed), values, test, is_strict)


class Policy(NamedTuple):
    facts: frozenset
    size: str
    """How size/2 is computed."""
    rules: tuple
    criteria: tuple

    @property
    def sizes(self):
        return Template("size({X}, {N})", ("f({X})",), values=self.size, is_strict=True)

    def text(self):
        statements = [*sorted(self.facts), *(rule.text() for rule in (self.sizes, *self.rules))]
        return PATHS + "".join(f"{one}.\n" for one in [*statements, f"#criterion {', '.join(self.criteria)}"])

    def ground(self):
        """The instances that can fire. Each computed condition that holds is a fact."""
        strict = {Rule(f"path({x}, {y})", frozenset([f"e({x}, {y})"])) for x, y in product(PEOPLE, PEOPLE)}
        for x, y, z in product(PEOPLE, repeat=3):
            strict.add(Rule(f"path({x}, {z})", frozenset([f"path({x}, {y})", f"e({y}, {z})"])))
        facts, defeasible = set(self.facts), set()
        for template in (self.sizes, *self.rules):
            for rule, computed in list(template.instances(chain(facts, strict))):
                (strict if template.is_strict else defeasible).add(rule)
                facts.update(computed)
        derivable = chain(facts, strict | defeasible)
        live = (
            sorted((one for one in rules if one.body <= derivable), key=Rule.text) for rules in (strict, defeasible)
        )
        return Ground(tuple(sorted(facts)), *map(tuple, live), criteria=self.criteria)


policies = st.builds(
    Policy,
    st.frozensets(st.sampled_from(FACTS), min_size=2, max_size=6).map(lambda facts: facts | {"f(1)"}),
    st.sampled_from(list(FIRST_LEVEL)),
    st.lists(templates(), min_size=2, max_size=5).map(tuple),
    st.sampled_from([("specificity",), ("more_specific",), ("none",)]),
)
QUERIES = [
    "s",
    *(f"{name}({x})" for name in "pq" for x in PEOPLE),
    *(f"r({x}, {y})" for x, y in product(PEOPLE, PEOPLE)),
    *(f"size(1, {n})" for n in range(4)),
]
