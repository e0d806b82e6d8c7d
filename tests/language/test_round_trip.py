"""What is written reads back as the same thing."""

from fractions import Fraction

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from program_texts import drawn, program

import delpasp
from delpasp.language.clauses import Argument, Clause
from delpasp.language.directives import CRITERIA, Criteria, Exemption, Guard, Prefer, Priority, write
from delpasp.language.numbers import ratio, read_number, write_number
from delpasp.language.operators import MOD
from delpasp.language.parser import parse_clause, parse_literal
from delpasp.language.reader import read_statements
from delpasp.language.source import Source
from delpasp.language.spelling import spell
from delpasp.language.terms import LIST, Var, substitute, variables

AWKWARD = [
    "true",
    "not",
    "is",
    "mod",
    "a-b",
    "a-",
    "A",
    "_",
    "",
    "42",
    "²",
    "[]",
    "n\u0303",
    "\n\u0303",
    "\udce9",
    "\0",
]
texts = st.sampled_from(["a", "b", *AWKWARD]) | st.text(st.characters(), max_size=5)
numbers = st.integers() | st.fractions().map(lambda value: ratio(value, 1))
functors = st.sampled_from(["f", "mod", "not", "true", "año", "a-b"])
names = st.sampled_from(["p", "~p", "Bird", "~next-day", "mod", "Ñ", "_x", "comparison_on"])
labels = st.sampled_from(["r1", "R", "a-b", "true", "not", "use_criterion"])
named = st.sampled_from(["X", "Y", "_Z", "Él"]).map(Var)


def compounds(inner):
    return st.builds(lambda name, items: (name, *items), functors, st.lists(inner, min_size=1, max_size=2)) | st.lists(
        inner, max_size=2
    ).map(lambda items: (LIST, *items))


def literals(terms):
    return st.builds(lambda name, items: (name, *items), names, st.lists(terms, max_size=2))


ground = st.recursive(texts | numbers, compounds, max_leaves=3)
terms = st.recursive(texts | numbers | named, compounds, max_leaves=3)
sums = st.recursive(
    numbers | named,
    lambda inner: (
        st.tuples(st.sampled_from(["+", "-", "*", "/", "//", MOD]), inner, inner) | st.tuples(st.just("-"), inner)
    ),
    max_leaves=5,
)
built_ins = (
    st.tuples(st.sampled_from(["=", "\\="]), terms, terms)
    | st.tuples(st.sampled_from(["<", "=<", ">", ">="]), sums | terms, sums | terms)
    | st.tuples(st.just("is"), terms, sums)
)


def some(items):
    return st.lists(items, max_size=3, unique=True).map(tuple)


def clauses(literal, condition, label=None):
    label = st.none() if label is None else label
    strict = st.builds(Clause, literal, some(condition), st.just(()), st.just(True), label)
    return strict | st.builds(Clause, literal, some(condition), some(literal), st.just(False), label)


rules = clauses(literals(terms), literals(terms) | built_ins)
ground_rules = clauses(literals(ground), literals(ground))
arguments = st.builds(Argument, literals(ground), some(ground_rules.filter(lambda rule: not rule.strict)))
statements = st.one_of(
    clauses(literals(terms), literals(terms) | built_ins, st.none() | labels),
    rules,
    st.builds(Priority, labels, labels),
    st.builds(Priority, rules, rules),
    st.builds(Prefer, arguments, st.sampled_from(">="), arguments),
    st.builds(Exemption, st.just("except"), rules),
    st.builds(Exemption, st.just("allow"), ground_rules),
    st.builds(Guard, st.sampled_from(["keep", "private"]), literals(terms), st.none()),
    st.builds(Guard, st.sampled_from(["keep", "private"]), st.just(("owns",)), st.integers(0, 9)),
    st.builds(Criteria, st.lists(st.sampled_from(CRITERIA), min_size=1).map(tuple), st.just(False)),
    st.builds(Criteria, st.just(("rules_priorities",)), st.just(True)),
)


def read(text):
    return [statement for statement, _ in read_statements(Source(text))]


def exactly(statement):
    if isinstance(statement, Clause):
        return statement.label, statement.strict, statement.head, statement.body, statement.assumed
    return type(statement), statement


@given(st.lists(statements, max_size=3))
@example([Clause(("a",), (("mod",), ("<", ("-", Var("X")), 3), ("=", ("not", "a"), "true")))])
def test_any_statements_read_back(written):
    assert list(map(exactly, read("".join(map(write, written))))) == list(map(exactly, written))


@given(ground)
def test_any_term_reads_back_and_is_safe_to_print(term):
    assert parse_literal(spell(("p", term))) == ("p", term)
    assert spell(term).isprintable()


@pytest.mark.parametrize("text", AWKWARD)
def test_an_awkward_constant_reads_back_as_a_fact(text):
    assert [result.literal for result in delpasp.parse(spell(("p", text)) + ".").answers()] == [("p", text)]


@given(drawn(program))
def test_the_canonical_text_is_the_same_program(text):
    try:
        agent = delpasp.parse(text)
    except delpasp.DelpError:
        return
    canonical = agent.to_text(canonical=True)
    assert read(canonical) == read(text)
    assert delpasp.parse(canonical).to_text(canonical=True) == canonical


def test_the_canonical_form():
    text = "a<-true. b⤙. r:c(X)-<not(d),e(X,_,_),e(X,_,_),X!='x',X<=1.50. true. :- comparison_on(more_specific)."
    assert delpasp.parse(text).to_text(canonical=True).splitlines() == [
        "a.",
        "b -< true.",
        "r: c(X) -< e(X, _, _), e(X, _, _), X \\= x, X =< 1.5, not d.",
        "use_criterion(more_specific).",
    ]


@pytest.mark.parametrize(
    "value",
    [7**30_000, -(7**30_000), 10**5000, Fraction(1, 2**3000), Fraction(-(7**9000), 3), Fraction(1, 2**100_001)],
    ids=range(6),
)
def test_huge_numbers_read_back(value):
    assert read_number(write_number(value)) == value


def test_a_huge_number_has_the_right_digits():
    assert write_number(10**20_000 - 1) == "9" * 20_000


@given(rules, st.randoms(use_true_random=True))
def test_names_and_order_make_no_new_rule(rule, rng):
    old = variables(*rule.literals)
    renamed = rule.substitute(dict(zip(old, rng.sample(old, len(old)), strict=True)))
    other = Clause(renamed.head, tuple(rng.sample(renamed.body * 2, 2 * len(rule.body))), renamed.assumed, rule.strict)
    assert other == rule and hash(other) == hash(rule)
    assert rule.covers(rule.substitute(dict.fromkeys(old, "a")))


def rule_of(edges, names):
    return Clause(("p",), tuple(substitute(("e", Var(a), Var(b)), names) for a, b in edges))


@given(st.randoms(use_true_random=True))
def test_long_rules_are_compared_exactly(rng):
    nodes = [f"X{n}" for n in range(12)]
    ring = list(zip(nodes, nodes[1:] + nodes[:1], strict=True))
    two_rings = list(zip(nodes, nodes[1:6] + nodes[:1] + nodes[7:] + nodes[6:7], strict=True))
    names = dict(zip(map(Var, nodes), map(Var, rng.sample(nodes, 12)), strict=True))
    assert rule_of(ring, {}) == rule_of(rng.sample(ring, 12), names)
    assert rule_of(ring, {}) != rule_of(rng.sample(two_rings, 12), names)


@pytest.mark.parametrize(
    ("general", "special", "covers"),
    [
        ("p(X) -< q(X, Y), q(X, Z)", "p(a) -< q(a, b)", True),
        ("p(X) -< q(X, Y), q(X, Z)", "p(a) -< q(a, b), q(a, c)", True),
        ("p(X) -< q(X, Y)", "p(a) -< q(a, b), q(a, c)", False),
        ("p(X) -< q(X)", "p(a) -< q(b)", False),
        ("p(X) -< q(X)", "p(a) <- q(a)", False),
        ("p(X) -< q(X)", "p(a) -< not q(a)", False),
        ("p(X) -< true", "p(a) -< q(a)", False),
        ("p(X) -< q(X)", "p(a) -< true", False),
        ("p(X, Y) -< q(Y)", "p(Y, X) -< q(X)", True),
    ],
)
def test_instances(general, special, covers):
    assert parse_clause(general).covers(parse_clause(special)) is covers
