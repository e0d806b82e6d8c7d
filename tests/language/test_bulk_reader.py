"""The bulk reader against the parser."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from program_texts import NOISE, assert_readers_agree, drawn, literal, program, spoilt

import delpasp
from delpasp.language import bulk, plain
from delpasp.language.bulk import Shelf, query_reader
from delpasp.language.parser import parse_literal
from delpasp.language.reader import read_queries, read_query
from delpasp.language.source import Source

LONG = " " * plain.LONG


@given(drawn(program), st.booleans(), st.sampled_from([60, 700, bulk.RUN_LENGTH]))
def test_valid_text_is_read_alike(text, is_long, run_length):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bulk, "RUN_LENGTH", run_length)
        patch.setattr(bulk, "_PATIENCE", 1)
        assert_readers_agree(text + LONG * is_long)


@given(drawn(spoilt), st.sampled_from(["", LONG, "\n" + "z(f(a)).\n" * 100 + LONG]))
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
        "Año(año{0}, 'Ñ').",
        "p(a{0}, cell({0}, [x, f(y)])).",
        "a{0} -< b{0}, ~c(d, {0}). e{0} <- a{0}. f{0} -< true.",
        "a{0} -< not b{0}, note, not ~c(not, 'not x'). knot{0} -< not\nnot_a.",
    ],
)
def test_large_programs_leave_nothing_to_the_parser(line):
    shelf = assert_readers_agree("".join(line.format(n) + "\n" for n in range(1200)) + LONG)
    assert shelf.others == []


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
    assert_readers_agree("z(f(a)).\n" * 100 + "x: y.\n" + text + LONG)


def test_a_statement_longer_than_a_run_is_still_read():
    agent = delpasp.parse(f"a. p({', '.join(['b'] * bulk.RUN_LENGTH)}). c -< a.")
    assert agent.query(("p", *["b"] * bulk.RUN_LENGTH)) and agent.query("c")


def test_a_fact_is_found_wherever_it_stands():
    shelf = Shelf(Source("p(007, 'a').\n" + "".join(f"p({n}, b).\n" for n in range(9000)) + "p(7.0, a)."))
    for _ in range(20):
        assert [span.place.line for span in shelf.find_fact(("p", 7, "a"))] == [1, 9002]


@given(st.randoms(use_true_random=True))
def test_a_query_is_read_alike(rng):
    text = literal(rng) + rng.choice(["", "", ".", rng.choice(NOISE)])
    if (quick := query_reader()(text)) is not None:
        assert repr(quick) == repr(parse_literal(text))


def test_plain_queries_take_the_quick_way():
    assert query_reader()("~owns(ann, -4, next-day).") == ("~owns", "ann", -4, "next-day")
    assert query_reader()("owns(X)") is None
    assert read_query(" owns( 'Acme Corp' )? ") == ("owns", "Acme Corp")


def test_a_file_of_queries_may_have_comments_and_blank_lines():
    lines = ["\ufeffa\r\n", "\r\n", "% why\n", "  p(b). % because\n", "p('an\u0303o')\xa0\n", "\x1a"]
    assert list(read_queries(lines, "q.txt")) == [("a",), ("p", "b"), ("p", "año")]


@pytest.mark.parametrize(("line", "column", "advice"), [("  p(b", 6, "close"), ("a, b", 2, "one at a time")])
def test_a_bad_query_is_refused_by_its_line(line, column, advice):
    with pytest.raises(delpasp.DelpSyntaxError, match=advice) as refusal:
        list(read_queries(["a\n", "\n", line + "\n"], "q.txt"))
    assert refusal.value.place[:3] == ("q.txt", 3, column)
