import json
import operator
import re

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from oracle import Oracle
from strategies import any_ground, programs, queries, with_variables

import delpasp
from delpasp.explain.citations import unplaced


def reason(program, query="p"):
    return delpasp.parse(program).query(query).explain().reason


DEFAULT = "base: ~p(C) -< case(C, _). case(c, 1). r > base. r: p(C) -< case(C, _), "
CONTRARY = "p(c) does not hold, by default. The closest rule to the contrary "


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        ("p.", "It is on record that p."),
        ("~p.", "It is on record that not p."),
        ("p -< true.", "It is presumed that p holds."),
        ("u. v. p -< u, v.", "p holds, because u and v."),
        ("u. ~p <- q. q <- u.", "p does not hold, because q: u."),
        ("u. p -< u, not owes(jon, _).", "p holds, because u and nothing shows owes(jon, _)."),
        ("age(al, 20). p -< age(al, A), A >= 18.", "p holds, because the age of al is 20, which is at least 18."),
        (
            "age(al, 20). p -< age(al, A), A >= 18, A < 65.",
            "p holds, because the age of al is 20, which is at least 18 and below 65.",
        ),
        (
            "debt(al, 30). p -< debt(al, D), D * 2 > 50.",
            "p holds, because the debt of al is 30 and 30 times 2 is 60, which is above 50.",
        ),
        (
            "day(f, 2024-01-31). p -< day(f, D), 2024-03-01 > add_months(D, 1).",
            "p holds, because the day of f is 2024-01-31 and 2024-03-01 is after 2024-02-29"
            " (1 month after 2024-01-31).",
        ),
        (
            "cost(a, 5). cost(b, 7). p -< T = #sum{C, X : cost(X, C)}, T > 10.",
            "p holds, because the cost of a is 5 and the cost of b is 7, so the sum is 12, which is above 10.",
        ),
        (
            "e(1). e(2). e(3). e(4). p -< #count{X : e(X)} > 3.",
            "p holds, because the number of facts, such as e(1), is 4, which is above 3.",
        ),
        (
            "u. v. a: p -< u. b: ~p -< v, 1 < 2. a > b.",
            "p holds, because u. This is so even though v and 1 is below 2.",
        ),
        (
            "u. v. w. p -< u. ~p -< u, v. p -< w.",
            "p holds, because u. There is an argument against p, as v, but a tie blocks it: w.",
        ),
        (
            "u. v. a: p -< u. b: ~p -< v.",
            "On p, the rules a and b disagree, and neither prevails. For: u. Against: v.",
        ),
        ("u. v. p -< q. q -< u. ~q -< u, v.", "p depends on q, and an exception applies: u and v."),
        (
            "u. owes(jon, bar) -< u. p -< not owes(jon, _).",
            "The rule for p does not apply, because owes(jon, bar): u.",
        ),
        (
            "owes(jon, bar). p -< not owes(jon, _).",
            "No rule concludes p. The closest fails, because owes(jon, bar).",
        ),
        ("q -< p.", "Nothing shows p."),
        ("p -< q. q -< r.", "No rule concludes p. The closest depends on q, but nothing shows r."),
        (
            "score(a, 500). p -< good. p -< fair. good <- score(a, S), S >= 700. fair <- score(a, S), S >= 550.",
            "No rule concludes p. The closest depends on fair, and that is not shown:"
            " the score of a is 500, which is below 550.",
        ),
        (
            "u. q -< u. ~q -< u. p -< q, ~q.",
            "The rules for p are at odds: they conclude both q and the opposite.",
        ),
        ("u. p -< u.\n#except p -< u.", "No rule concludes p. The closest fails, as an #except removes it (<text>:2)."),
        (
            "age(al, 9). p -< not ok. ok -< age(al, A), A > 17.",
            "p holds, because nothing shows ok. The closest rule for that fails: the age of al is 9,"
            " which is not above 17.",
        ),
        ("pp(a).", "The predicate p/0 appears nowhere in the program or its tables. Did you mean pp/1?"),
    ],
)
def test_reasons_without_phrases(program, expected):
    assert reason(program) == expected


@pytest.mark.parametrize(
    ("rest", "ending"),
    [
        ("delay(C, M), M >= 180. delay(c, 120).", "fails: the delay of c is 120, which is below 180."),
        ("delay(C, M), M >= 180.", "fails: nothing shows delay(c, M)."),
        ("fare(C, free). fare(c, public).", "fails: fare(c, public), but nothing shows fare(c, free)."),
        ("kind(C, K), K in [a, b]. kind(c, z).", "fails: kind(c, z) and z is not one of a or b."),
        ("kind(C, K), K in [a, b].", "fails: nothing shows kind(c, K)."),
        ("#count{X : e(C, X)} >= 1.", "fails: nothing shows e(c, X), so the number is 0, which is below 1."),
        ("2 = #count{X : e(C, X)}. e(c, a).", "fails: e(c, a), so the number is 1, and not 2."),
        ("not banned(C). banned(c).", "fails, because banned(c)."),
    ],
)
def test_a_default_says_what_the_other_side_lacks(rest, ending):
    assert reason(DEFAULT + rest, "p(c)") == CONTRARY + ending


@pytest.fixture
def lender(tmp_path):
    (tmp_path / "applicants.csv").write_text("id,income,country\nAda Li,64000,sylvania\ncy,15000,sylvania\nfay,9,oz\n")
    (tmp_path / "limits.delp").write_text(
        "embargo(oz).\n% Section 9: sanctions.\n~lend(P) <- country(P, C), embargo(C)."
    )
    (tmp_path / "policy.delp").write_text(
        """#include "limits.delp".
        #table income(id, income) from "applicants.csv".  #table country(id, country) from "applicants.csv".
        #phrase lend(P) "we lend to {P}".  #phrase affords(P) "{P} can afford the loan".
        #phrase embargo(C) "{C} is under embargo".
        lend(P) -< affords(P).  affords(P) -< income(P, _).  ~affords(P) -< income(P, I), I < 20000.
        """
    )
    return delpasp.load(tmp_path / "policy.delp")


@pytest.mark.parametrize(
    ("literal", "expected"),
    [
        (
            ("lend", "Ada Li"),
            "We lend to Ada Li, because Ada Li can afford the loan:"
            " the income of Ada Li is 64000 (applicants.csv, row 2).",
        ),
        (
            ("lend", "cy"),
            "Whether we lend to cy depends on whether cy can afford the loan, and an exception applies:"
            " the income of cy is 15000 (applicants.csv, row 3), which is below 20000.",
        ),
        (
            ("lend", "fay"),
            "It is not so that we lend to fay (Section 9: sanctions), because"
            " the country of fay is oz (applicants.csv, row 4) and oz is under embargo.",
        ),
        (("affords", "fay"), "It is not so that fay can afford the loan, because the income of fay is 9"),
    ],
)
def test_phrases_citations_and_rows(lender, literal, expected):
    result = lender.query(literal)
    why = result.explain()
    assert why.reason.startswith(expected)
    assert result.reason == why.reason == str(why).splitlines()[1] == json.loads(why.to_json())["reason"]


def test_a_rule_is_cited_in_the_file_that_holds_it(lender):
    (rule,) = lender.query("lend(fay)").explain().to_dict()["reason_cites"]["rules"]
    assert rule["file"].endswith("limits.delp") and (rule["line"], rule["citation"]) == (3, "Section 9: sanctions.")


def test_places_can_be_left_out(lender):
    with unplaced():
        text = lender.query("lend(fay)").explain(full=True).to_json()
    assert "country(fay, oz)" in text and not re.search(r"\.csv|\.delp|Section 9", text)


def test_near_misses_that_do_not_bear_on_the_answer_are_left_out(lender):
    assert "embargo" not in str(lender.query("lend(cy)").explain())
    assert "lacks embargo(sylvania)" in str(lender.query("lend(cy)").explain(full=True))


def test_a_missing_value_and_an_overridden_rule_are_said_by_their_words():
    assert reason('#phrase age(P, A) "the age of {P} is {A}". p -< age(al, _).').endswith(
        "nothing gives the age of al."
    )
    assert reason("u. v(x). a: p -< u.\n% Section 1.\nb: ~p -< v(X), X \\= y. a > b.") == (
        "p holds, because u. This overrides a rule to the contrary (Section 1),"
        " which applies because v(x) and x is not y."
    )


def test_a_value_that_opens_a_sentence_keeps_its_case():
    assert reason('#phrase p(X) "{X} is in". u(cy). p(X) -< u(X).', "p(cy)") == "cy is in, because u(cy)."


def test_what_was_learned_names_its_expert(tmp_path):
    expert = delpasp.parse('#agent "head office". sick(al). treat(X) -< sick(X).')
    client = delpasp.consult(delpasp.parse(""), expert, "treat(al)").client
    client.save(tmp_path / "client.delp")
    for agent in (client, delpasp.load(tmp_path / "client.delp")):
        why = agent.query("treat(al)").explain()
        assert why.reason == "treat(al) holds (learned from head office), because sick(al) (learned from head office)."
        assert {step["learned_from"] for step in why.to_dict()["arguments"]["A1"]["steps"]} == {"head office"}


def test_a_reason_stays_short_whatever_the_proof():
    facts = [f"f{i}" for i in range(3000)]
    assert reason(f"{'. '.join(facts)}. p -< {', '.join(facts)}.").endswith("f3, f4, and 2,995 more facts.")
    steps = " ".join(f"next({n}, {n + 1})." for n in range(400))
    text = reason(f"{steps} at(0, 0). at(B, S) <- at(A, R), next(A, B), S is R + 2. p -< at(400, S), S > 0.")
    assert text.startswith("p holds, because at(400, 800): 800 is above 0") and len(text) < 200
    agent = delpasp.parse("p -< #sum{A : e(A)} > 0.", facts={"e": [(n,) for n in range(5000)]})
    assert "the sum over more than 200 facts, such as e(0)" in agent.query("p").reason


def proof_of(record):
    """The texts of the clauses that the proof shows."""
    steps = [step for argument in record["arguments"].values() for step in argument["steps"]]
    for gap in (gap for side in record["sides"] if side["no_argument"] for gap in side["no_argument"]["gaps"]):
        steps += gap["clash"]["steps"] if gap["clash"] else []
        for miss in gap["closest"]:
            steps += [miss["rule"], *miss["steps"], *({"text": one} for one in miss["instead"])]
    return {step["text"] for step in steps}


_TESTS = {"<": operator.lt, "=<": operator.le, ">": operator.gt, ">=": operator.ge, "\\=": operator.ne}


def check_reason(agent, query, facts):
    record = agent.query(query).explain(limit=2000).to_dict()
    cites, proof, text = record["reason_cites"], proof_of(record), record["reason"]
    assert "~" not in text and "  " not in text and text.endswith((".", "?"))
    for fact in cites["facts"]:
        assert fact["text"] in facts and fact["text"] in proof
    assert {rule["text"] for rule in cites["rules"]} <= proof
    for comparison in cites["comparisons"]:
        assert any(comparison["text"] in step for step in proof)
        if found := re.fullmatch(r"(\d+) (<|=<|>|>=|\\=) (\d+)", comparison["text"]):
            assert _TESTS[found[2]](int(found[1]), int(found[3])) == comparison["holds"]
    for literal in cites["missing"]:
        assert not any(agent.arguments(literal))
    return record


@given(programs(any_ground) | programs(with_variables))
def test_what_a_reason_cites_is_in_the_proof_or_truly_missing(program):
    oracle = Oracle(getattr(program, "ground", program))
    assume(oracle.is_valid)
    agent = delpasp.parse(program.text())
    for query in queries(oracle):
        check_reason(agent, query, oracle.program.facts)


_CONDITIONS = st.sampled_from(
    [
        *(f"{name}(C, {name[0].upper()}), {name[0].upper()} {test} 2" for name in ("age", "debt") for test in _TESTS),
        *("age(C, 1)", "debt(C, D), D in [1, 3]", "flag(C)", "not flag(C)", "not debt(C, _)", "q(C)", "not q(C)"),
        *("N = #count{V : debt(C, V)}, N > 1", "T = #sum{V : debt(C, V)}, T >= 3", "strict(C)"),
    ]
)
_RULES = st.tuples(st.sampled_from(["p", "p", "~p", "q", "~q"]), st.lists(_CONDITIONS, min_size=1, max_size=3))
_FACTS = st.sampled_from(["flag(c)", *(f"{name}(c, {n})" for name in ("age", "debt") for n in (1, 2, 3))])


@given(st.lists(_RULES, min_size=1, max_size=5), st.sets(_FACTS, max_size=4), st.booleans())
def test_so_it_is_for_policies_with_thresholds_sums_and_a_default(rules, facts, has_default):
    lines = [f"r{n}: {head}(C) -< case(C), {', '.join(body)}" for n, (head, body) in enumerate(rules)]
    lines += ["case(c)", "strict(C) <- age(C, A), A > 1", *sorted(facts)]
    lines += [
        "base: ~p(C) -< case(C)",
        *(f"r{n} > base" for n, rule in enumerate(rules) if rule[0] == "p"),
    ] * has_default
    record = check_reason(delpasp.parse(".\n".join(lines) + "."), "p(c)", {*facts, "case(c)"})
    said = re.findall(r"(?<!shows that )the (age|debt) of c is (\d)", record["reason"])
    assert {f"{name}(c, {value})" for name, value in said} <= {one["text"] for one in record["reason_cites"]["facts"]}
    for left, words, right in re.findall(
        r"(\d), which is (not above|at most|at least|above|below) (\d)", record["reason"]
    ):
        test = {"not above": "=<", "at most": "=<", "at least": ">=", "above": ">", "below": "<"}[words]
        assert _TESTS[test](int(left), int(right))


@pytest.mark.parametrize(
    ("phrase", "words"),
    [
        ("{P} was hired on {V}", "bo was hired on any date"),
        ("{P} holds {V}", "bo holds anything"),
        ("{P} is on the flight {V}", "bo is on any flight"),
        ("permit {V} is held by {P}", "any permit is held by bo"),
    ],
)
def test_an_unknown_value_is_put_into_words(phrase, words):
    program = f'has(al, 2020-01-01). p -< has(bo, _). #phrase has(P, V) "{phrase}".'
    assert reason(program) == f"No rule concludes p. The closest fails: nothing shows that {words}."


def test_an_empty_cell_is_cited_by_its_row(tmp_path):
    (tmp_path / "t.csv").write_text("id,Monthly rent\nal,5\nbo,\n")
    text = 'p(P) -< rent(P, _). #phrase rent(P, R) "{P} pays a rent of ${R}".'
    agent = delpasp.parse(text, facts={"rent": str(tmp_path / "t.csv")})
    assert agent.query("p(bo)").reason.endswith('a rent of any amount ("Monthly rent" is empty in t.csv, row 3).')
    assert agent.query("p(cy)").reason.endswith("cy pays a rent of any amount.")
    with unplaced():
        assert agent.query("p(bo)").reason.endswith("bo pays a rent of any amount.")


def test_a_threshold_follows_the_value_that_another_rule_works_out():
    program = "cost(a, 5). total(T) <- T = #sum{C, X : cost(X, C)}. p -< total(T), T > 4."
    assert reason(program) == "p holds, because total(5): the cost of a is 5, so the sum is 5, which is above 4."


def test_a_value_that_was_asked_for_is_set_against_the_computed_one():
    assert reason("p(A) -< A is 2 * 3.", "p(5)").endswith("2 times 3 is 6, and not 5.")


def test_the_threshold_is_kept_when_the_steps_before_it_are_too_many_to_say():
    steps = " ".join(f"s{n + 1}(B) <- s{n}(A), B is A + 1." for n in range(8))
    assert "7 plus 1 is 8, which is above 3" in reason(f"s0(0). {steps} p -< s8(A), A > 3.")
