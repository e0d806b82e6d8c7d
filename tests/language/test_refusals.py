"""Each refusal has its place and its advice. A `^` in the text marks the place."""

import pytest

import delpasp
from delpasp.grounding.assembly import assemble
from delpasp.language.source import Source

SYNTAX = [
    ("a.\nb -< a^ % why\n\nc -< b.", "a dot is missing"),
    ("a.\r\nb^\r\n", "a dot is missing"),
    ("a.\rb^\r~c.", "a dot is missing"),
    ("a -< b^\n:- comparison_on(more_specific).", "a dot is missing"),
    ("r1: a -< b^\nr1 > r1.", "a dot is missing"),
    ("true^\na.", "a dot is missing"),
    ("a -< b^ c.", "a dot or a comma"),
    ("p(a)^ q(b).", "a dot or an arrow"),
    ("a -< b,\nc ^-< d.", "end the one before it with a dot"),
    ("a <- b,\n^c <- d.", "end the one before it with a dot"),
    ("A <- B,\n^C <- D.", "end the one before it with a dot"),
    ("A(X) <- B(X),\n^C(X) <- D(X).", "end the one before it with a dot"),
    ("p(a)^, q(b).", "a fact ends with a dot"),
    ("a -< b, ^.", "remove the `,`"),
    ("a <- b, ^.", "remove the `,`"),
    ("a.^.", "ends no statement"),
    ("p(a^.\n", "close the bracket"),
    ("p(a)^).", "closes nothing"),
    ("p(f^()).", "leave them out"),
    ("b <- a, ^not c.", "`not` is for defeasible rules"),
    ("^not a.", "write `~`"),
    ("^-a.", "negate it with `~`"),
    ("a -< ^not X < 3.", "opposite comparison"),
    ("a -< ^not (X < 3).", "opposite comparison"),
    ("a -< not (b^, c).", "a `not` of its own"),
    ("a -< ^\\+ b.", "write `not a`"),
    ("larger(X, Y) ^:- X > Y.", "Prolog clauses are not run.* built-ins .* Python function"),
    ("^:- dynamic p/1.", "Prolog clauses are not run"),
    ("a -< b^; c.", "one rule for each alternative.* built-ins .* Python function"),
    ("a -< b ^& c.", "put a comma"),
    *[
        (text, "weights belong to other formalisms.*`r1 > r2.`")
        for text in (
            *["a -< b ^[3].", "a -< b ^@3.", "a^::0.4.", "^0.4::a.", "^[3] a -< b.", "a -<^[3] b.", "a : ^0.4."],
            *["a -< b, ^0.4.", "^(a -< b, 0.4)."],
        )
    ],
    ("a ^-> b.", "write `<-` for a strict rule"),
    ("a ^<= b.", "found `<=`; write `<-`"),
    ("a ^–< b.", "typographic dash"),
    ("r1 ^< r2.", "as in `r1 > r2.`"),
    ("r1 > r2, ^> r3.", "expected a label"),
    ("^1: a.", "start it with a letter"),
    ("Next^-day.", "only if it starts in lower case"),
    ("a -< X ^== Y.", "no such operator"),
    ("a -< X ^=\\= Y.", "no such operator"),
    ("a -< X ^≤ Y.", "write `=<`"),
    ("a -< ^X = Y + 1.", "`Y is X \\+ 1`"),
    ("a -< Y is ^Ñ-1.", "put spaces"),
    ("a -< ^month(D) = 12.", "`Y is year"),
    ("a -< ^month(D) is 12.", "`Y is year"),
    ("a -< Y is ^round(1, 2, 3).", "takes 1 or 2 arguments"),
    ("a -< 1 < X ^< 5.", "one comparison"),
    ("a -< X in ^(b, c).", "takes a list"),
    ("a -< X in ^1..5.", "for a range"),
    ("a -< l(L), ^not X in L.", "written out"),
    ("a -< N = ^count{X : b(X)}.", "#count"),
    ("a -< N = ^#avg{X : b(X)}.", "#sum, #min, #max"),
    ("a -< N = #count{^X : b(Y)}.", "gives X a value"),
    ("a -< N is 1 + ^#count{X : b(X)}.", "a name first"),
    ("a -< N = #count{X : b(X), M = ^#sum{Y : b(Y)}}.", "cannot hold another"),
    ("a -< not b(^X), not c(X).", "two `not`s"),
    ("p(^2023-02-29).", "not a date"),
    ("p(^24:00).", "not a date or a time"),
    ("p(^31/12/2023).", "year first"),
    ("p(2024-06-30 ^9:30).", "with a T"),
    ("^(a -< b)::0.7.", "weights"),
    ("p(X ^+ 1).", "compute it first"),
    ("p(20^-01-31).", "quote the text"),
    ("p(^1x5).", "is not a number"),
    ("p(^1r0).", "is not a number"),
    ("p(10.0^.0.1).", "quote text"),
    ("p(Acme ^Corp).", "quote text"),
    ("p(ann^@acme).", "quote text"),
    ("p(^F(a)).", "starts in lower case"),
    ("p([H^|T]).", "write out a list's items"),
    ('p(^"abc).\nq("d").', "never closed"),
    ('p(^"abc\\").', "never closed"),
    ('p(^"C:\\dir").', "write a backslash as"),
    ("p(^“a”).", "curly quote"),
    ("a.\n^/* b.", "end it with \\*/"),
    ("^// a", "starts with %"),
    ("^# a", "starts with %"),
    ("p(a^\udcf1o).", "--encoding"),
    ("p(^'a\udcf1o').", "--encoding"),
    ("^true <- a.", "reserved word"),
    ("^is(a, b).", "is a built-in"),
    ("p -< ^is(a).", "is a built-in"),
    ("^#show a.", "use one of #include"),
    ("#keep a^, b.", "a #keep of its own"),
    ("#keep p/^x.", "number of arguments"),
    ("#allow ^p(X).", "ground clause"),
    ("#prefer ^a(X) {a(X) -< b} > c {c -< d}.", "constants in place of variables"),
    ("#prefer a {a -< b} ^< c {c -< d}.", "`>` or `=`"),
    ("has_priority(^r1, r2).", "a rule in brackets"),
    ("ñ1^.5 b.", "expected the dot"),
]
MEANING = [
    ("use_criterion(^newest).", "choose from more_specific"),
    ("#criterion priority, ^newest.", "choose from priority"),
    ("is_a_built_in(^prime(_)).", "register a Python function"),
    ("r1: a -< b.\n^r1 > r2.", "no rule has the label r2"),
    ("r: a -< b.\n^r: c -< d.", "already names the rule at <text>:1:1"),
    ("x: a -< b. y: c -< b. z: d -< b.\nx > y.\ny > z.\n^z > x.", "(?s)cycle(?=.*x > y)(?=.*y > z)(?=.*z > x)"),
    ("#prefer a {a -< b} > c {c -< d}.\n^#prefer c {c -< d} > a {a -< b}.", "remove one of the two"),
    ("p.\nq.\n^~p <- q.", r"(?s)p follows from.*<text>:1:1.*~p follows from.*<text>:2:1.*<text>:3:1"),
]


@pytest.mark.parametrize(("marked", "advice"), SYNTAX + MEANING)
def test_refusal(marked, advice):
    kind = delpasp.DelpSyntaxError if (marked, advice) in SYNTAX else delpasp.ProgramError
    text, before = marked.replace("^", ""), marked[: marked.index("^") + 1].splitlines()
    with pytest.raises(kind, match=advice) as refusal:
        delpasp.parse(text)
    assert refusal.value.place == ("<text>", len(before), len(before[-1]), text.splitlines()[len(before) - 1])


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("a\nb -< c\nd.\ne <- not f.\ng :- h.", [1, 2, 4, 5]),
        ("site(www.acme.com).\nok.\np(.", [1, 3]),
        ("name(o'brien).\nok.\nname(d'arcy).", [1, 3]),
        ("r1: a -< b; c.\nr2: d -< e\nr3: f -< g.\nr1 > r2. r2 > r3.", [1, 2]),
    ],
)
def test_each_slip_is_one_error(text, lines):
    assert [error.place.line for error in assemble(Source(text), {})[1]] == lines
