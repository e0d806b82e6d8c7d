"""Every form that people write, with the answers that show how it was read."""

from fractions import Fraction

import pytest

import delpasp

FORMS = {
    "comments": ("% a.\n/* b.\n */ c /* . */ -< % .\n true.", "c", "a b"),
    "capitals": ("C(a, b). D(C) -< C(C, S).", "D(a)", "D(b) d(a)"),
    "bodies that say nothing": ("true. a <- true. b -< true. c -< . d <- true, a, true.", "a b c d", "e"),
    "unbound head": ("q(a). r(f(b)). p(X, Y) -< q(X).", "p(a,b) p(a,f(b)) p(a,new)", "p(b,a)"),
    "in the head and under not": ("q(a). p(X) -< not q(X).", "p(b)", "p(a)"),
    "there is none": ("g(a). g(b). o(b, c). p(X) -< g(X), not o(X, _). q -< not o(_, Y), not g(c).", "p(a)", "p(b) q"),
    "a local variable twice": ("o(a, b). o(c, d). p -< not o(Y, Y). q -< not o(Y, Z).", "p", "q"),
    "booleans": ('p(True). q("FALSE"). r -< p(true), q(False), p("TRUE").', "r p(TRUE) q(false)", "p(tRUE) p(false)"),
    "dates": ('d(2024-06-30). t(9:30). m("2024-06-30 00:00:00").', 'd("2024-06-30") t(09:30) m(2024-06-30)', "d(1988)"),
    "zones": ('m("2024-06-30T01:00+02:00").', "m(2024-06-29T23:00)", "m(2024-06-30T01:00)"),
    "times in order": (
        "a -< 9:30 < 10:00, 2024-06-30 < 2024-06-30T00:01. b -< 2024-06-30T23:59 > 2024-07-01.",
        "a",
        "b",
    ),
    "members": ("n(a). n(c). p(X) <- n(X), X in [a, b]. q(X) <- X in [1, f(2)].", "p(a) q(1) q(f(2))", "p(b) p(c)"),
    "not a member": (
        "n(a). n(c). p(X) <- n(X), not X in [a, b]. q(X) -< n(X), X not in [c].",
        "p(c) q(a)",
        "p(a) q(c)",
    ),
    "a computed member": ("d(2024-06-30). p <- d(D), weekday(D) in [6, 7]. q <- d(D), not month(D) in [6].", "p", "q"),
    "a member that looks like a call": ("n(1). n(3). p(X) <- n(X), day(X) in [day(1), day(2)].", "p(1)", "p(3)"),
    "aggregates": (
        "c(a, 2). c(b, 2). c(d, 5). p(N, S, T) <- N = #count{X : c(X, _)}, S = #sum{V, X : c(X, V)}, "
        "T = #sum{V : c(_, V)}. q <- #max{V : c(X, V), X \\= d, not e(X)} < 3. r <- 0 < #min{V : e(V)}.",
        "p(3,9,7) q",
        "r",
    ),
    "tiers": ("u. a: p -< u. b: q -< u. c: ~p -< u. d: ~q -< u. a, b > c, d.", "p q", "~p ~q"),
    "several goals": ("h. w. :- comparison_on(defeater2assumption), comparison_on(more_specific). s -< h.", "s", "~s"),
    "DePYsible's style": (
        "'works for'(a, b). ~~p. q(). r <- . n(.5, 2.5E3). s -< 'works for'(a, _), ~~~t. ~t.",
        "p q r n(0.5,2500) s",
        "~p",
    ),
    "quotes": ("p(acme). q('acme'). r(\"42\"). s -< p(X), q(X).", "s p(\"acme\") r('42')", "r(42)"),
    "escapes": (r"""p('it''s'). q("\x41\u00f1\t\\").""", "p(\"it's\") q('Añ\\t\\\\')", "p(its)"),
    "accents": ("an\u0303o(Jose\u0301, 'Jose\u0301').", "año(x,'José')", "año(x,'Jose')"),
    "numbers": ("p(1.50). p(2.0). p(007). p(-4). p(2r6).", "p(1.5) p(3r2) p(2) p(7) p(-4) p(1r3)", "p(4) p('007')"),
    "large numbers": ("p(9007199254740993).", "p(9007199254740993)", "p(9007199254740992)"),
    "terms": ("p(f(g(a)), [a, [], [b]]). q(X) -< p(f(X), [_, _, _]).", "q(g(a))", "q(a)"),
    "comparisons": (
        "n(1). a -< n(X), X < 2, X =< 1, X <= 1, X > 0, X >= 1, X \\= 2, X != 2, X = 1. b -< X > 1, n(X).",
        "a",
        "b",
    ),
    "texts in order": ("n(ann). n(bo). first(X) <- n(X), n(Y), X < Y.", "first(ann)", "first(bo)"),
    "precedence": ("p(Y) <- Y is 2 + 3 * 4 - -1 - (6 - 1) / 2.", "p(12.5)", "p(13)"),
    "rounding down": ("p(Q, R) <- Q is -7 // 2, R is -7 mod 2.", "p(-4,1)", "p(-3,-1)"),
    "less than minus": ("n(-5). n(0). p(A) <- n(A), A<-4.", "p(-5)", "p(0)"),
    "minus without spaces": ("n(3). p(Y) <- n(X), Y is X-1.", "p(2)", "p(3)"),
    "no spaces": ("b.a-<b.p(b).q(c).next-day<-a.", "a q(c) next-day", "day"),
    "paper symbols": ("b. a ⤙ b. ∼c ← b. ¬d ⤙ ∼c.", "a ~c ~d", "c d"),
    "not with brackets": ("a -< not(b), not ~c.", "a", "b"),
    "operators as names": ("mod. q(is). p -< mod, -1 < 0, q(is).", "p", "q(mod)"),
    "declared built-ins": ("is_a_built_in(_ < _). is_a_built_in(X is Y). a -< 1 < 2.", "a", "b"),
    "priority": ("b. c. r1: a -< b. r2: ~a -< b, c. r1 > r2.", "a", "~a"),
    "criterion none": ("b. c. a -< b. ~a -< b, c. #criterion none.", "b", "a ~a"),
    "prefer": ("b. c. d. e -< c. a -< b, e. ~a -< d. #prefer a {a -< b, e; e -< c} > ~a {~a -< d}.", "a", "~a"),
    "prefer neither": ("b. c. a -< b. ~a -< b, c. #prefer a {a -< b} = ~a {~a -< c, b}.", "b", "a ~a"),
    "except a fact": ("p(a). p(b). #except p(a).", "p(b)", "p(a)"),
    "allow": ("p(a). p(b). q(X) -< p(X). #except q(X) -< p(X). #allow q(a) -< p(a).", "q(a)", "q(b)"),
    "LIDIA's style": (
        """:- comparison_on(defeater2assumption).
        use_criterion(more_specific).
        use_criterion(rules_priorities).
        cheap(inn) <- true.
        noisy(inn) <- true.
        book(H) -< cheap(H).
        ~book(H) -< cheap(H), noisy(H).
        has_priority((book(X) -< cheap(X)), (~book(Y) -< noisy(Y), cheap(Y))).""",
        "book(inn)",
        "~book(inn)",
    ),
    "TweetyProject's style": (
        "% cars\nCar(X) <- Taxi(X).\nTaxi(cab1).\nPrivate(X) -< Car(X).\n~Private(X) -< Taxi(X).\n",
        "~Private(cab1)",
        "Private(cab1)",
    ),
    "DPG's style": (
        "use_criterion(more_specific).\n~a_0 <- true.\nd_1 -< true.\na_2 -< ~a_0,d_1.\n~a_2 -< d_1.\ntrue.\n",
        "a_2",
        "~a_2",
    ),
}


@pytest.mark.parametrize("name", FORMS)
def test_form(name):
    text, warranted, others = FORMS[name]
    agent = delpasp.parse(text)
    for each in (agent, delpasp.parse(agent.to_text(canonical=True))):
        assert [query for query in f"{warranted} {others}".split() if each.query(query)] == warranted.split()


def test_has_priority_finds_a_long_rule_in_any_order():
    links = [f"e(X{n}, X{n + 1})" for n in range(9)]
    rule, shuffled = (f"a -< {', '.join(body)}" for body in (links, links[1::2] + links[::2]))
    agent = delpasp.parse(f"e(k, k). b. {rule}. ~a -< b. has_priority(({shuffled}), (~a -< b)).")
    assert agent.query("a").answer == "yes"


@pytest.mark.parametrize(
    ("text", "option", "criteria"),
    [
        ("", None, ("priority", "specificity")),
        ("use_criterion(more_specific).", None, ("more_specific",)),
        ("use_criterion(more_specific). :- comparison_on(rules_priorities).", None, ("priority", "more_specific")),
        ("#criterion none. use_criterion(more_specific).", None, ("none",)),
        ("#criterion none.", "specificity", ("specificity",)),
    ],
)
def test_which_criteria_hold(text, option, criteria):
    assert delpasp.parse(text, criterion=option).criteria == criteria


CLEAN = "% año\nowner('José', 1.5).\nrich(P) -<\n  owner(P, _).\n"
SAVED = {
    "mark": (CLEAN.encode("utf-8-sig"), None),
    "mark with its encoding named": (CLEAN.encode("utf-8-sig"), "utf-8"),
    "two files joined": ("a.\n".encode("utf-8-sig") + CLEAN.encode("utf-8-sig"), None),
    "crlf": (CLEAN.replace("\n", "\r\n").encode(), None),
    "cr": (CLEAN.replace("\n", "\r").encode(), None),
    "no-break spaces": (CLEAN.replace(" ", "\xa0").encode(), None),
    "end-of-file mark": (CLEAN.encode() + b"\x1a", None),
    "latin-1 in comments": (b"/* \xe9 */ % a\xf1o\n" + CLEAN.encode(), None),
    "latin-1": (CLEAN.encode("latin-1"), "latin-1"),
    "utf-16": (CLEAN.encode("utf-16"), "utf-16"),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_it_was_saved(name, tmp_path):
    data, encoding = SAVED[name]
    (tmp_path / "p.delp").write_bytes(data)
    agent = delpasp.load(tmp_path / "p.delp", encoding=encoding)
    assert [result.literal for result in agent.answers("rich(X)")] == [("rich", "José")]


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-16-le", "utf-16-be"])
def test_a_file_in_another_encoding_is_refused(encoding, tmp_path):
    (tmp_path / "p.delp").write_bytes(CLEAN.encode(encoding))
    with pytest.raises(delpasp.DelpSyntaxError, match="--encoding"):
        delpasp.load(tmp_path / "p.delp")


@pytest.mark.parametrize(
    ("name", "encoding", "advice"),
    [("none", None, "No such file"), ("", None, "directory"), ("a\0", None, "null"), ("p", "klingon", "no encoding")],
)
def test_a_file_that_cannot_be_read(name, encoding, advice, tmp_path):
    (tmp_path / "p").touch()
    with pytest.raises(delpasp.DataError, match=advice):
        delpasp.load(tmp_path / name, encoding=encoding)


def test_functions_test_or_compute():
    functions = {"even": lambda n: n % 2 == 0, "half": lambda n: n / 2, "size": lambda items: len(items)}
    agent = delpasp.parse(
        "is_a_built_in(even(_)). n(3). n(4). e(X) -< even(X), n(X). h(Y) -< n(X), half(X, Y). s(N) -< size([a, b], N).",
        functions=functions,
    )
    found = [result.literal for query in ("e(X)", "h(X)", "s(X)") for result in agent.answers(query)]
    assert found == [("e", 4), ("h", Fraction(3, 2)), ("h", 2), ("s", 2)]


def test_a_term_passes_through_a_function_unchanged():
    agent = delpasp.parse("t([f(a, [1]), 0.5]). u(Y) -< t(X), same(X, Y).", functions={"same": lambda value: value})
    assert [result.query for result in agent.answers("u(Y)")] == ["u([f(a, [1]), 0.5])"]


def test_a_failing_function_is_named_with_its_values():
    agent = delpasp.parse("n(0). p(Y) -< n(X), inverse(X, Y).", functions={"inverse": lambda n: 1 / n})
    with pytest.raises(delpasp.ProgramError, match=r"inverse\(0\): ZeroDivisionError"):
        agent.query("p(1)")
