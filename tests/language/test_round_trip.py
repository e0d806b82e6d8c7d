"""What is written reads back as the same thing."""

import pickle
import subprocess
import sys
from fractions import Fraction

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from program_texts import drawn, program

import delpasp
from delpasp.language import dates, directives
from delpasp.language.aggregates import Aggregate
from delpasp.language.clauses import Argument, Clause
from delpasp.language.constants import constant
from delpasp.language.directives import CRITERIA, CriterionDirective, Exemption, Guard, Prefer, Priority, write
from delpasp.language.numbers import ratio, read_number, write_number
from delpasp.language.operators import AGGREGATES, FUNCTIONS, IN, INFIX
from delpasp.language.parser import parse_clause, parse_literal
from delpasp.language.reader import read_statements
from delpasp.language.scopes import ScopeError, localized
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
moments = st.one_of(st.dates(), st.times(), st.datetimes()).map(dates.write)
texts = (
    st.sampled_from(["a", "b", "in", "max", *AWKWARD]) | st.text(st.characters(), max_size=5).map(constant) | moments
)
numbers = st.integers() | st.fractions().map(lambda value: ratio(value, 1))
functors = st.sampled_from(["f", "mod", "not", "true", "in", "año", "a-b"])
names = st.sampled_from(
    ["p", "~p", "Bird", "~next-day", "mod", "Ñ", "_x", "comparison_on", "in", "max", "~works for", "True"]
)
labels = st.sampled_from(["r1", "R", "a-b", "true", "not", "in", "use_criterion"])
named = st.sampled_from(["X", "Y", "_Z", "Él"]).map(Var)


def compounds(inner):
    return st.builds(lambda name, items: (name, *items), functors, st.lists(inner, min_size=1, max_size=2)) | st.lists(
        inner, max_size=2
    ).map(lambda items: (LIST, *items))


def literals(terms):
    return st.builds(lambda name, items: (name, *items), names, st.lists(terms, max_size=2))


ground = st.recursive(texts | numbers, compounds, max_leaves=3)
terms = st.recursive(texts | numbers | named, compounds, max_leaves=3)


@st.composite
def operations(draw, inner):
    operation = draw(st.sampled_from([*INFIX.values(), *FUNCTIONS.values()]))
    return operation.functor, *(draw(inner) for _ in range(draw(st.sampled_from(operation.arities[:2]))))


sums = st.recursive(numbers | named | moments, operations, max_leaves=5)
lists = st.lists(terms, max_size=2).map(lambda items: (LIST, *items))
built_ins = (
    st.tuples(st.sampled_from(["=", "\\="]), terms, terms)
    | st.tuples(st.sampled_from(["<", "=<", ">", ">="]), sums | terms, sums | terms)
    | st.tuples(st.just("is"), terms, sums)
    | st.tuples(st.just(IN), sums | terms, lists | named)
)


def some(items):
    return st.lists(items, max_size=3).map(lambda drawn: tuple(dict.fromkeys(drawn)))


@st.composite
def aggregates(draw):
    local, conditions = Var(draw(st.sampled_from("AB"))), draw(some(literals(terms) | built_ins))
    counted, absent = (local, *draw(some(ground))), draw(some(literals(terms)))
    name, result = draw(st.sampled_from([*AGGREGATES])), draw(named | numbers | moments)
    return Aggregate(name, result, counted, (("q", local), *conditions), absent).literal


def scoped(head, body, assumed, strict, label):
    try:
        (head, *body), assumed = localized((head, *body), assumed)
    except ScopeError:  # The parser refuses such a rule, so leave out what has a scope.
        body, assumed = [literal for literal in body if literal[0] not in AGGREGATES], ()
    return Clause(head, tuple(body), assumed, strict, label)


def clauses(literal, condition, label=None):
    label = st.none() if label is None else label
    strict = st.builds(scoped, literal, some(condition), st.just(()), st.just(True), label)
    return strict | st.builds(scoped, literal, some(condition), some(literal), st.just(False), label)


rules = clauses(literals(terms), literals(terms) | built_ins | aggregates())
ground_rules = clauses(literals(ground), literals(ground))
arguments = st.builds(
    Argument,
    literals(ground),
    some(st.builds(Clause, literals(ground), some(literals(ground)), some(literals(ground)), st.just(False))),
)
words = st.text(st.characters(), min_size=1, max_size=5) | st.sampled_from(["True", "9:30", "from", "#row"])
columns = st.one_of(
    st.just(directives.TableColumn(None)),
    st.builds(directives.TableColumn, words, st.none() | st.sampled_from(directives.COLUMN_TYPES), st.none()),
    st.builds(directives.TableColumn, words, st.just("date"), words),
)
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
    st.builds(CriterionDirective, st.lists(st.sampled_from(CRITERIA), min_size=1).map(tuple), st.just(False)),
    st.builds(CriterionDirective, st.just(("rules_priorities",)), st.just(True)),
    st.builds(directives.Include, words),
    st.builds(directives.TableDirective, names, some(columns), words),
    st.builds(directives.Declaration, st.sampled_from(["input", "disclose", "personal"]), st.just("in"), st.just(1)),
    st.builds(directives.Phrase, literals(terms), words.filter(lambda text: "{" not in text)),
    st.builds(directives.Agreed, literals(ground), words),
    st.builds(directives.AgentName, words),
    st.builds(directives.Trust, words, words),
)
statements = st.builds(lambda one, is_dropped: directives.Drop(one) if is_dropped else one, statements, st.booleans())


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


@given(statements)
def test_any_statement_pickles(statement):
    copy = pickle.loads(pickle.dumps(statement))
    assert (copy, hash(copy), write(copy)) == (statement, hash(statement), write(statement))


def test_a_rule_is_the_same_rule_in_another_process():
    text = "p(X) -< q(X, Y), r(Y), not s(Y, _)"
    pickled = pickle.dumps({parse_clause(text)})
    script = "import pickle, sys; from delpasp.language.parser import parse_clause as read; "
    script += "print(read(sys.argv[1]) in pickle.load(sys.stdin.buffer))"
    assert subprocess.check_output([sys.executable, "-c", script, text], input=pickled).strip() == b"True"


@given(rules, st.data())
def test_an_instance_reads_back_with_its_local_variables(rule, data):
    """Messages, #except and #prefer hold instances as text."""
    values = st.lists(numbers | moments, max_size=2).map(lambda items: (LIST, *items))
    instance = rule.substitute({variable: data.draw(values) for variable in variables(*rule.literals)})
    assert instance.is_ground and rule.covers(instance)
    assert parse_clause(str(instance)) == instance


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("p -< not q(X, Y)", "p -< not q(_, _)", True),
        ("p -< not q(X, X)", "p -< not q(_, _)", False),
        ("p -< not q(X), not r(Y)", "p -< not r(X), not q(Y)", True),
        ("p(X) -< not q(X)", "p(X) -< not q(_)", False),
        ("p(N) <- N = #sum{A, E : q(E, A)}", "p(T) <- T = #sum{V, R : q(R, V)}", True),
        ("p(N) <- N = #sum{A, E : q(E, A)}", "p(N) <- N = #sum{E, A : q(E, A)}", False),
    ],
)
def test_the_names_of_local_variables_make_no_new_rule(first, second, same):
    assert (len({parse_clause(first), parse_clause(second)}) == 1) is same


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


@given(rules, st.randoms(use_true_random=False))
def test_names_and_order_make_no_new_rule(rule, rng):
    old = variables(*rule.literals)
    renamed = rule.substitute(dict(zip(old, rng.sample(old, len(old)), strict=True)))
    other = Clause(renamed.head, tuple(rng.sample(renamed.body * 2, 2 * len(rule.body))), renamed.assumed, rule.strict)
    assert other == rule and hash(other) == hash(rule)
    assert rule.covers(rule.substitute(dict.fromkeys(old, "a")))


def rule_of(edges, names):
    return Clause(("p",), tuple(substitute(("e", Var(a), Var(b)), names) for a, b in edges))


@given(st.randoms(use_true_random=False))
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
