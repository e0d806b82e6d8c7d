"""Any text gives a program or a DelpError."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from program_texts import NOISE, WORDS, drawn, spoilt

import delpasp
from delpasp.checks.warnings import warnings
from delpasp.grounding.assembly import assemble
from delpasp.language.parser import parse_argument, parse_clause, parse_literal
from delpasp.language.reader import MAX_ERRORS
from delpasp.language.source import Source
from delpasp.limits import MAX_NESTING, MAX_TERM_SIZE

soup = st.lists(st.sampled_from(NOISE + WORDS), max_size=25).map("".join)
N = 100_000


def assert_safe_to_show(error):
    assert error.place.line >= 1 and error.place.column >= 1
    assert all(line.isprintable() and len(line) < 2500 for line in str(error).split("\n"))


@given(st.text(st.characters()) | soup | drawn(spoilt))
def test_any_text_gives_a_program_or_errors_with_places(text):
    program, errors = assemble(Source(text), {})
    for finding in [*errors, *warnings(program)]:
        assert_safe_to_show(finding)
    for read in (parse_literal, parse_clause, parse_argument):
        try:
            value = read(text)
        except delpasp.DelpError as error:
            assert_safe_to_show(error)
        else:
            assert value


HOSTILE = {
    "brackets": "p" + "(" * N,
    "lists": "p(" + "[" * N,
    "sums in brackets": "a -< X is " + "(" * N + "1" + ")" * N + ".",
    "long sum": "a -< X is " + "1 + " * N + "1.",
    "minus signs": "a -< X is " + "- " * N + "Y.",
    "tildes": "~" * N,
    "escaped quotes": "p(" + "\\'" * N,
    "open quote": 'p("' + "a" * N,
    "comment starts": "/* " * N,
    "comment starts after a fact": "a " + "/* " * N,
    "dots": "." * N,
    "digits and dots": "1." * N,
    "no dots": "p(a)\n" * N,
    "no dots on one line": "a " * N,
    "hyphens": "a" + "-a" * N + "-",
    "long word": "p(1" + "a" * N + ").",
    "long directive": "#" + "a" * N + ".",
    "accents": "a" + "\u0301\u0316" * N + ".",
    "nul": "\0" * N,
    "surrogates": "\ud800" * N,
    "long fraction": "p(0." + "3" * (MAX_TERM_SIZE + 1) + ").",
}


@pytest.mark.parametrize("name", HOSTILE)
def test_long_and_deep_text_is_refused(name):
    with pytest.raises((delpasp.DelpSyntaxError, delpasp.LimitError)) as refusal:
        delpasp.parse(HOSTILE[name])
    assert_safe_to_show(refusal.value)


def test_reading_says_when_it_gives_up():
    _, errors = assemble(Source("p(a)\n" * 5000), {})
    assert [error.place.line for error in errors[:-1]] == list(range(1, MAX_ERRORS + 1))
    assert "reading stopped" in errors[-1].message


@pytest.mark.parametrize(("opener", "closer"), [("f(", ")"), ("[", "]")])
def test_the_limit_on_nesting_is_exact(opener, closer):
    def nested(depth):
        return f"p({opener * depth}a{closer * depth})"

    agent = delpasp.parse(f"{nested(MAX_NESTING)}. q(X) -< p(X).")
    assert agent.query(nested(MAX_NESTING)).query == nested(MAX_NESTING)
    assert agent.to_text(canonical=True).startswith(nested(MAX_NESTING))
    with pytest.raises(delpasp.LimitError, match=f"more than {MAX_NESTING} deep"):
        delpasp.parse(nested(MAX_NESTING + 1) + ".")


def test_long_but_valid_text_is_read():
    digits = "12" * N
    agent = delpasp.parse(f"/*{' *' * N}*/ p({digits}).{' ' * N}q('{'a ' * N}'). %{'%' * N}")
    assert [result.query for result in agent.answers()] == [f"p({digits})", f'q("{"a " * N}")']


def test_places_on_one_long_line_share_its_text():
    source = Source("x\r\n" + "a. " * N + "\rb.")
    first, second = source.place(3), source.place(3 * N)
    assert (first[1:3], second[1:3], source.place(3 * N + 4)[1:]) == ((2, 1), (2, 3 * N - 2), (3, 1, "b."))
    assert first.text is second.text
