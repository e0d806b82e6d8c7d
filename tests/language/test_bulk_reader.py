"""The bulk reader against the parser."""

import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st
from program_texts import NOISE, assert_readers_agree, by_parser, described, drawn, literal, program, rule, spoilt
from strategies import CHOICES

import delpasp
from delpasp.language import reader
from delpasp.language.bulk import patterns, scanning
from delpasp.language.bulk.facts import PlainFacts
from delpasp.language.bulk.rules import RuleReader
from delpasp.language.bulk.statements import PlainStatements
from delpasp.language.clauses import Clause
from delpasp.language.parser import parse_literal
from delpasp.language.reader import ParsedStatements, plain_query, read_program, read_queries, read_query
from delpasp.language.source import Source, Span

LONG = " " * patterns.LONG


@given(drawn(program), st.booleans(), st.sampled_from([60, 700, scanning.RUN_LENGTH]))
def test_valid_text_is_read_alike(text, is_long, run_length):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scanning, "RUN_LENGTH", run_length)
        patch.setattr(scanning, "_PATIENCE", 1)
        patch.setattr(scanning, "_REPEATS", 0 if run_length < 100 else 2)
        assert_readers_agree(text + LONG * is_long)


@given(drawn(spoilt), st.sampled_from(["", LONG, "\n" + "z(f(a)).\n" * 250 + LONG]))
def test_spoilt_text_is_read_or_refused_alike(text, tail):
    assert_readers_agree(text + tail)


@pytest.mark.parametrize(
    "line",
    [
        "p(a{0}).",
        "p(a{0}, {0}, -{0}.5) <- true.",
        "p({0}). q(b{0}, c). ~r{0}.",
        "p(a{0}). % it's row {0}.",
        "/* {0} */ p(a{0}).",
        'p("Firm {0}, S.A. (100%)").',
        "p('O''Brien {0}', \"a \\\"b\\\"\").",
        "p(a{0}, 2024-06-30, True).",
        "p(f(2023-12-31, {0})).",
        "Año(año{0}, 'Ñ').",
        "p(a{0}, cell({0}, [x, f(y)])).",
        "a{0} -< b{0}, ~c(d, {0}). e{0} <- a{0}. f{0} -< true.",
        "a{0} -< not b{0}, note, not ~c(not, 'not x'). knot{0} -< not\nnot_a.",
    ],
)
def test_large_programs_leave_nothing_to_the_parser(line):
    plain = assert_readers_agree("".join(line.format(n) + "\n" for n in range(1200)) + LONG)
    assert plain.others == []


@pytest.mark.parametrize(
    "text",
    [
        "p(f(a), g(b)). p(f(c), g(d)).",
        "p. p(a). p(b).",
        "a <- b, not c. a -< not not b. a -< not true. a -< b, not .",
        "p(a). p. p(b). p. p(c).",
        'p("). p("). p("). p(").',
        'p("%"). % x\np("%"). % y\n',
        "p(a). % p(b).\np(c). % p(d).\n",
        "p(f(a), 1.5, p(b)).\np(c).",
        "".join(f"p({n}). p({n}, a, b). " for n in range(20)),
        "".join(f"p(f({n}), a). p(a, f({n})). " for n in range(20)),
        "".join(f"p('{n}', {n}). p({n}, '{n}'). " for n in range(20)),
        "".join(f"p('\"', \"'\", {n}).\n" for n in range(20)),
    ],
)
def test_facts_that_only_look_alike(text):
    assert_readers_agree("z(f(a)).\n" * 250 + "x: y.\n" + text + LONG)


@pytest.mark.parametrize("statement", ["p(a).", "p -< q.", "p <- true."])
@pytest.mark.parametrize("number", ["2", "12"])
@pytest.mark.parametrize("padding", [1, *range(scanning.RUN_LENGTH - 2, scanning.RUN_LENGTH + 2)])
def test_a_dot_before_a_digit_ends_no_statement(statement, number, padding):
    text = "a." + " " * max(1, padding - len(statement) - 2) + statement + number + " = #count{C : c(C)}."
    assert_readers_agree(text)
    assert ParsedStatements(PlainStatements(Source(text)).others).errors


@given(CHOICES, st.booleans(), st.sampled_from([0, patterns.DEEPEST]))
def test_labels_and_variables_are_read_alike(rng, is_spoilt, depth):
    for _ in range(20):
        source = Source(spoilt(rng, rule) if is_spoilt else rule(rng, depth))
        quick = RuleReader(patterns.Features.of(source.text)._replace(depth=depth))
        if statement := quick.read(Span(source, 0, len(source.text))):
            ((expected, _),) = by_parser(source).statements
            assert statement == expected
            if isinstance(statement, Clause):
                assert described(statement) == described(expected) and statement.literals == expected.literals


@pytest.mark.parametrize(
    "line",
    ["r{0}: a{0} -< b{0}. s{0}: ~a{0} <- true. r{0} > s{0}.", "a{0}(X, _) -< b(X, 'c d', _), not c{0}(X, Y, _)."],
)
def test_many_labels_and_variables_need_no_parser(line, monkeypatch):
    source = Source("".join(line.format(n) + "\n" for n in range(300)))
    expected = by_parser(source).statements
    monkeypatch.delattr(reader, "Parser")
    assert read_program(source)[1].statements == expected


@pytest.mark.parametrize("slip", ["p(a55", "P(a55) q.", "p(2023-02-29).", "p(2024-04-31).", "/* p(a55).", "not."])
def test_one_slip_among_lines_that_are_alike_is_found(slip):
    lines = [f"p(a{n}, 2024-06-30)." if "-" in slip else f"p(a{n})." for n in range(9000)]
    lines[5555] = slip
    with pytest.raises(delpasp.DelpSyntaxError) as refusal:
        delpasp.parse("\n".join(lines))
    assert refusal.value.place.line in (5556, 5557)


def test_a_few_lookups_read_little_and_many_read_all():
    plain = PlainStatements(Source("".join(f"owes(c{n}, {n % 9}).\n" for n in range(20_000))))
    facts = PlainFacts(plain, "owes")
    assert facts.search(("owes", "c1", None)) == [("owes", "c1", 1)]
    assert facts.search(("owes", None, 3)) is None
    assert all(("owes", f"c{n}", n % 9) in facts and ("owes", f"c{n}", 9) not in facts for n in range(20))
    assert facts.search(("owes", "c1", None)) is None and len(facts) == 20_000


def test_a_program_that_is_partly_read_pickles():
    text = "".join(f"owes(c{n}, {n}).\n" for n in range(9000)) + "".join(f"a{n} -< s{n}.\ns{n}.\n" for n in range(3000))
    plain = PlainStatements(Source(text))
    facts = PlainFacts(plain, "owes")
    assert ("owes", "c77", 77) in facts and "a2999" in plain.rules
    plain, facts = pickle.loads(pickle.dumps((plain, facts)))
    assert facts.search(("owes", "c78", None)) == [("owes", "c78", 78)]
    assert ("a3000" in plain.rules, len(plain.rules), len(facts)) == (False, 3000, 9000)


def test_a_statement_longer_than_a_run_is_still_read():
    agent = delpasp.parse(f"a. p({', '.join(['b'] * scanning.RUN_LENGTH)}). c -< a.")
    assert agent.query(("p", *["b"] * scanning.RUN_LENGTH)) and agent.query("c")


def test_a_fact_is_found_wherever_it_stands():
    plain = PlainStatements(Source("p(007, 'a').\n" + "".join(f"p({n}, b).\n" for n in range(9000)) + "p(7.0, a)."))
    for _ in range(20):
        assert [span.place.line for span in plain.find_fact(("p", 7, "a"))] == [1, 9002]


@given(CHOICES)
def test_a_query_is_read_alike(rng):
    text = literal(rng) + rng.choice(["", "", ".", rng.choice(NOISE)])
    if (quick := plain_query(text)) is not None:
        assert repr(quick) == repr(parse_literal(text))


def test_plain_queries_take_the_quick_way():
    assert plain_query("~owns(ann, -4, next-day).") == ("~owns", "ann", -4, "next-day")
    assert plain_query("owns(X)") is None
    assert read_query(" owns( 'Acme Corp' )? ") == ("owns", "Acme Corp")


def test_a_file_of_queries_may_have_comments_and_blank_lines():
    lines = ["\ufeffa\r\n", "\r\n", "% why\n", "  p(b). % because\n", "p('an\u0303o')\xa0\n", "\x1a"]
    assert list(read_queries(lines, "q.txt")) == [("a",), ("p", "b"), ("p", "año")]


@pytest.mark.parametrize(("line", "column", "advice"), [("  p(b", 6, "close"), ("a, b", 2, "one at a time")])
def test_a_bad_query_is_refused_by_its_line(line, column, advice):
    with pytest.raises(delpasp.DelpSyntaxError, match=advice) as refusal:
        list(read_queries(["a\n", "\n", line + "\n"], "q.txt"))
    assert refusal.value.place[:3] == ("q.txt", 3, column)
