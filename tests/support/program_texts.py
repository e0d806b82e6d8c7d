"""Random program text, and what the two readers make of it."""

import re

from hypothesis import strategies as st

from delpasp.language.bulk.facts import PlainFacts
from delpasp.language.bulk.statements import PlainStatements
from delpasp.language.clauses import Clause
from delpasp.language.reader import ParsedStatements
from delpasp.language.source import Source, Span
from delpasp.language.tokens import STATEMENT

NAMES = ["p", "p", "q", "~p", "Bird", "next-day", "año", "mod", "truest", "not-yet", "p1", "~p27", "in", "True"]
WORDS = ["a", "b7", "x-1", "true", "not", "is", "mod", "ñu", "²", "漢字", "in"]
VALUES = ["True", "FALSE", "2024-06-30", "2024-02-29", "1999-12-31", "09:30"]
VARIABLES = ["X", "Y", "X1", "_", "_", "_Z", "Él", "Truer"]
NUMBERS = ["0", "7", "007", "-4", "-0", "1.50", "2.0", "-0.25", "3000000000", "1r3"]
QUOTED = [
    *['"a"', "'b c'", '""', "''", '"42"', '"x, y"', '"). p("', '";"', '"("', '"[]"', '"%"', '"/*"', '"é"', '"1.5"'],
    *["'it''s'", '"it\'s"', "'\"'", "'\"a\"'", r'"a\"b"', r"'\\'", r'"\n"', r'"\x41"', "\"''\"", '"a-<b."'],
    *['"TRUE"', "'9:30'", '"2024-06-30 00:00"', '"01234"'],
]
GAPS = ["\n", "\n", " ", "", "\r\n", "\r", " % it's p(z).\n", " % note\n", '/* " p(z). */', "\n\n\t", "\xa0", "\ufeff"]
NOISE = [
    *[
        "(",
        ")",
        "[",
        "]",
        "{",
        "}",
        ",",
        ".",
        ";",
        ":",
        "'",
        '"',
        "\\",
        "%",
        "/*",
        "*/",
        "-",
        "~",
        "<-",
        "-<",
        "<",
        ">",
    ],
    *[
        "=",
        " is ",
        "not ",
        "true",
        "X",
        "_",
        "Ñ",
        "1",
        "1r0",
        "#keep ",
        "#prefer ",
        "#except ",
        "#criterion ",
        "/",
        "⤙",
    ],
    *["has_priority", "use_criterion", "is_a_built_in", ":-", " ", "\n", "\0", "\x1b", "\x1c", "\udce9", "\u0303", "*"],
]


def term(rng, cells, depth):
    if depth and rng.random() < 0.4:
        items = ", ".join(term(rng, cells, depth - 1) for _ in range(rng.choice((1, 2))))
        return rng.choice([f"f({items})", f"g-h({items})", f"[{items}]", "[]"])
    return rng.choice(cells)


def literal(rng, cells=WORDS + NUMBERS + QUOTED, depth=0):
    items = [term(rng, cells, depth) for _ in range(rng.choice((0, 1, 1, 2, 3)))]
    return rng.choice(NAMES) + (f"({rng.choice([',', ', ', ' , ']).join(items)})" if items else "")


def rule(rng, depth=0):
    """A statement with labels, variables or `not`."""
    if rng.random() < 0.1:
        return f"{rng.choice(NAMES)}{rng.choice([' > ', '>'])}{rng.choice(NAMES)}."
    cells = VARIABLES * 3 + WORDS + NUMBERS + QUOTED[:4] + VALUES[:2]
    head, *body = [literal(rng, cells, depth) for _ in range(rng.randint(1, 4))]
    body = ", ".join(rng.choice(["", "", "not "]) + one for one in body)
    arrow = rng.choice([" -< ", " -< ", "⤙", "<-"])
    return (
        rng.choice(["", "r1: ", "in:", "a-b : ", "R: "])
        + head
        + (arrow + body if body else rng.choice(["", arrow + "true"]))
        + "."
    )


def numbered(rng):
    """A few lines, written again and again with other numbers."""
    forms = [
        "p#.",
        "p(a#).",
        "p(#, 'x #').",
        "~p#(b).",
        "p# -< q#, not r#.",
        "p# <- q#.",
        "p(#). q#(a).",
        "% p(#).",
        "",
        "p.",
    ]
    lines = [rng.choice(forms) + rng.choice(GAPS) * (rng.random() < 0.3) for _ in range(rng.randint(1, 3))]
    text = "".join(line.replace("#", str(rng.randrange(120))) + "\n" for _ in range(100) for line in lines)
    return text + statement(rng, 0) + text[: text.find("\n", 400) + 1]


def statement(rng, depth):
    head, kind = literal(rng, depth=depth), rng.random()
    if kind < 0.6:
        return head + rng.choice([".", ".", " <- true.", "<-true .", " ← true."])
    body = ", ".join(literal(rng, depth=depth) for _ in range(rng.choice((1, 2, 3))))
    return f"{head}{rng.choice([' -< ', '-<', ' <- ', ' ⤙ ', '←'])}{'true' if kind > 0.95 else body}."


def table(rng):
    """Facts that are written alike, as an export would write them, but for a few."""
    pools = [
        WORDS,
        NUMBERS[:-1],
        QUOTED,
        VALUES[:3],
        ["2024-06-30", "1#", "2023-01-31"],
        ["w#"],
        ["#", "-#"],
        ["#.5", "#.0"],
        ['"Firm #"'],
        ["'n. (#)'"],
        ['"#"', "w#"],
    ]
    shape = rng.choice(["{}", "{}, {}", "{},{},{}", "{}, f({}, {})", "[{}, {}], []", "f(g({}))"])
    columns, end = [rng.choice(pools) for _ in range(3)], rng.choice([".", " <- true."]) + rng.choice(GAPS[:9])
    odd = rng.choice((0, 0, 0.02))
    return "".join(
        statement(rng, 1) + "\n"
        if rng.random() < odd
        else f"p({shape.format(*(rng.choice(pool).replace('#', str(n)) for pool in columns))}){end}"
        for n in range(rng.choice((20, 150)))
    )


def program(rng):
    depth = rng.choice((0, 0, 2, 4))
    text = "".join(statement(rng, depth) + rng.choice(GAPS) for _ in range(rng.randrange(30)))
    text = rng.choice([text, table(rng), table(rng) + text, numbered(rng)])
    return text.encode("ascii", "ignore").decode().replace("(,", "(a,") if rng.random() < 0.3 else text


def spoilt(rng, maker=program):
    text = maker(rng)[: rng.choice((40, 400, 1500))]
    for _ in range(rng.choice((1, 2, 8))):
        at = rng.randrange(len(text) + 1)
        text = text[:at] + rng.choice(NOISE) + text[at + rng.choice((0, 0, 1, 3)) :]
    return text


def drawn(maker):
    """These texts take thousands of choices, more than Hypothesis will draw, so it draws only their seed."""
    return st.randoms(use_true_random=True).map(maker)


def described(clause):
    """Everything about a clause. `repr` tells 2 from "2" and from Fraction(2)."""
    return repr(
        (clause.head, clause.body, clause.assumed, clause.strict, clause.label, clause.span.start, clause.span.end)
    )


def by_parser(source):
    return ParsedStatements(Span(source, *found.span(1)) for found in re.finditer(STATEMENT, source.text))


def assert_readers_agree(text):
    """The bulk reader and the parser together find just what the parser finds alone."""
    source = Source(text)
    bulk, expected = PlainStatements(source), by_parser(source)
    rest = ParsedStatements(bulk.others)
    assert bool(rest.errors) == bool(expected.errors)
    if rest.errors:
        assert str(rest.errors[0]) == str(expected.errors[0])
        return bulk
    left = {span.start for span in bulk.others}
    plain = [one for one, span in expected.statements if span.start not in left]
    assert all(isinstance(one, Clause) and not one.label for one in plain)
    facts, rules = {}, {}
    for one in plain:
        if one.is_fact:
            facts.setdefault(one.head[0], {}).setdefault(one.head, []).append(one.span)
        else:
            rules.setdefault(one.head[0], []).append(one)
    for name in [*NAMES, *facts, *rules]:
        assert (name in bulk.facts, name in bulk.rules) == (name in facts, name in rules)
    assert bulk.facts.negated() == [name for name in facts if name[0] == "~"]
    for name, places in facts.items():
        for fact in [*list(places)[:2], (name, "absent")]:
            assert (fact in PlainFacts(bulk, name)) == (fact in places)
            goal = (*fact[:2], *[None] * len(fact[2:]))
            fitting = [one for one in places if one[:2] == fact[:2] and len(one) == len(fact)]
            assert PlainFacts(bulk, name).search(goal) in (None, fitting)
    assert (list(bulk.facts), list(bulk.rules)) == (list(facts), list(rules))
    assert set(bulk.strict) == {name for name, some in rules.items() if any(rule.strict for rule in some)}
    for name in [*reversed(facts), *facts]:
        assert repr(list(bulk.read_facts(name))) == repr(list(facts[name]))
    for name in [*reversed(rules), *rules]:
        assert list(map(described, bulk.read_rules(name))) == list(map(described, rules[name]))
    for name, places in facts.items():
        assert [bulk.find_fact(fact) for fact in places] == list(places.values())
        assert bulk.find_fact((name, "absent")) == []
    return bulk
