"""Programs with exponentially many arguments or lines. Each maker gives (clauses, query, answer)."""


def _ladder(n, name="a"):
    """2^n arguments for the last step, and some spare facts."""
    steps = (
        c for i in range(1, n + 1) for s in "lr" for c in (f"{name}{s}{i}", f"{name}{i} -< {name}{i - 1}, {name}{s}{i}")
    )
    return [f"{name}0", "x", "y", "z", *steps]


def attacked_in_the_middle(n):
    return [*_ladder(n), f"~a{n // 2} -< x"], f"a{n}", "undecided"


def attacked_at_the_top(n):
    return [*_ladder(n), f"~a{n} -< x"], f"a{n}", "undecided"


def attacker_answered(n):
    return [*_ladder(n), "m -< x", f"~a{n // 2} -< m", "~m -< x, y"], f"a{n}", "yes"


def answer_answered(n):
    return [*_ladder(n), "m -< x", f"~a{n // 2} -< m", "k -< y", "~m -< x, k", "~k -< y, z"], f"a{n}", "undecided"


def defeaters_attacked(n):
    return [*_ladder(n), "p -< x", f"~p -< a{n}, x", f"~a{n // 2} -< y"], "p", "yes"


def three_levels_of_ladders(n):
    rules = [f"p -< a{n}, not q", f"q -< b{n}, not r", f"r -< c{n}, not s", "s -< x"]
    return [*_ladder(n), *_ladder(n, "b"), *_ladder(n, "c"), *rules], "p", "undecided"


def objections_in_any_order(n):
    """n/4 arguments on each side, so that the tree has (n/4)! lines."""
    rules = (c for i in range(max(2, n // 4)) for c in (f"f{i}", f"g{i}", f"p -< f{i}", f"~p -< f{i}, g{i}"))
    return list(rules), "p", "undecided"


def both_sides_on_one_ladder(n):
    return [*_ladder(n), f"p -< a{n}", f"~p -< a{n}, x"], "p", "undecided"


def two_exceptions_on_one_ladder(n):
    return [*_ladder(n), f"p -< a{n}", f"~p -< a{n}, x", f"~p -< a{n}, y"], "p", "no"


HARD = [
    attacked_in_the_middle,
    attacked_at_the_top,
    attacker_answered,
    answer_answered,
    defeaters_attacked,
    three_levels_of_ladders,
    objections_in_any_order,
    both_sides_on_one_ladder,
    two_exceptions_on_one_ladder,
]
