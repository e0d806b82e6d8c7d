"""Random program text, and what the two readers make of it."""

import re

from hypothesis import strategies as st

from delpasp.language.bulk import Shelf
from delpasp.language.clauses import Clause
from delpasp.language.reader import Reading
from delpasp.language.source import Source, Span
from delpasp.language.tokens import STATEMENT

NAMES = ["p", "p", "q", "~p", "Bird", "next-day", "año", "mod", "truest", "not-yet", "p1"]
WORDS = ["a", "b7", "x-1", "true", "not", "is", "mod", "ñu", "²", "漢字"]
NUMBERS = ["0", "7", "007", "-4", "-0", "1.50", "2.0", "-0.25", "3000000000", "1r3"]
QUOTED = [
    *['"a"', "'b c'", '""', "''", '"42"', '"x, y"', '"). p("', '";"', '"("', '"[]"', '"%"', '"/*"', '"é"', '"1.5"'],
    *["'it''s'", '"it\'s"', "'\"'", "'\"a\"'", r'"a\"b"', r"'\\'", r'"\n"', r'"\x41"', "\"''\"", '"a-<b."'],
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
    text = rng.choice([text, table(rng), table(rng) + text])
    return text.encode("ascii", "ignore").decode().replace("(,", "(a,") if rng.random() < 0.3 else text


def spoilt(rng):
    text = program(rng)[: rng.choice((40, 400))]
    for _ in range(rng.choice((1, 2, 8))):
        at = rng.randrange(len(text) + 1)
        text = text[:at] + rng.choice(NOISE) + text[at + rng.choice((0, 0, 1, 3)) :]
    return text


def drawn(maker):
    return st.randoms(use_true_random=True).map(maker)


def described(clause):
    """Everything about a clause. `repr` tells 2 from "2" and from Fraction(2)."""
    return repr((clause.head, clause.body, clause.assumed, clause.strict, clause.span.start, clause.span.end))


def by_parser(source):
    return Reading(Span(source, *found.span(1)) for found in re.finditer(STATEMENT, source.text))


def assert_readers_agree(text):
    """The bulk reader and the parser together find just what the parser finds alone."""
    source = Source(text)
    shelf, expected = Shelf(source), by_parser(source)
    rest = Reading(shelf.others)
    assert bool(rest.errors) == bool(expected.errors)
    if rest.errors:
        assert str(rest.errors[0]) == str(expected.errors[0])
        return shelf
    left = {span.start for span in shelf.others}
    plain = [one for one, span in expected.statements if span.start not in left]
    assert all(isinstance(one, Clause) and not one.label for one in plain)
    facts, rules = {}, {}
    for one in plain:
        if one.is_fact:
            facts.setdefault(one.head[0], {}).setdefault(one.head, []).append(one.span)
        else:
            rules.setdefault(one.head[0], []).append(one)
    assert (list(shelf.facts), list(shelf.rules)) == (list(facts), list(rules))
    assert set(shelf.strict) == {name for name, some in rules.items() if any(rule.strict for rule in some)}
    for name in [*reversed(facts), *facts]:
        assert repr(list(shelf.read_facts(name))) == repr(list(facts[name]))
    for name in [*reversed(rules), *rules]:
        assert list(map(described, shelf.read_rules(name))) == list(map(described, rules[name]))
    for name, places in facts.items():
        assert [shelf.find_fact(fact) for fact in places] == list(places.values())
        assert shelf.find_fact((name, "absent")) == []
    return shelf
