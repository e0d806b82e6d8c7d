"""`serve --decide`, as another service uses it."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest
import split_policy
from launching import ask, decide, request, run, serving, started

import delpasp
from delpasp.http import decisions

CASE = {"booked": [["new", "full"]], "filed": [["new", "2024-06-30"]], "expense": [["new", 1, 400], ["new", 2, 100.1]]}


@pytest.fixture(scope="module")
def arguments(tmp_path_factory):
    return split_policy.write(tmp_path_factory.mktemp("policy"))


@pytest.fixture(scope="module")
def server(arguments):
    with started("serve", *arguments, "--decide", "pay/1,amount/2", "--port", 0, "--timeout", 100) as server:
        assert server.url
        yield server


def results(response):
    assert response.status_code == 200, response.text
    return json.loads(response.text, parse_float=Decimal)["results"]


def verdicts(server, query, **facts):
    return [(one["answer"], one["reason"]) for one in results(decide(server, query, facts=facts))]


def refusal(response):
    return response.status_code, response.json()["error"], response.json()["message"]


def test_the_decision_the_amount_and_the_reason(server):
    assert results(decide(server, "amount(new, A)", facts=CASE)) == [
        {
            "query": "amount(new, 550.11)",
            "answer": "yes",
            "bindings": {"A": Decimal("550.11")},
            "reason": f"{server.arguments[1]}:8",
            "explanation": None,
        }
    ]
    assert verdicts(server, "pay(new)", **CASE) == [("yes", "stranded")]
    assert verdicts(server, "~pay(new)", **CASE) == [("no", "stranded")]


def test_the_policy_s_own_cases_answer_as_the_command_does(server):
    found = (one for query in split_policy.QUERIES for one in results(decide(server, query)))
    assert "".join(f"{one['query']}: {one['answer'].upper()}\n" for one in found) == split_policy.ANSWERS


def test_the_reasons_are_those_of_decide(server, arguments):
    table = delpasp.load(arguments[0], functions=arguments[2]).decide("pay(C)").to_polars()
    assert verdicts(server, "pay(C)") == table.select("answer", "reason").rows()


def test_facts_hold_for_their_own_request_alone(server):
    def answer(number):
        return verdicts(server, "pay(c2)", **({"waived": ["c2"]} if number % 2 else {}))[0][0]

    with ThreadPoolExecutor(6) as threads:
        assert list(threads.map(answer, range(30))) == ["no", "yes"] * 15
    assert verdicts(server, "pay(new)") == [("undecided", "no rule applies")]
    assert ask(server, "pay(c2)").json()["reply"]["argument"]["claim"] == "~pay(c2)"


def test_a_row_may_name_its_columns_and_leave_a_cell_empty(server):
    expenses = [{"claim": "c4", "amount": amount, "note": "taxi"} for amount in (250, 250, None)]
    [result] = results(decide(server, "amount(c4, A)", facts={"expense": expenses}))
    assert result["bindings"] == {"A": 572}


def test_an_explanation_is_that_of_the_library(server, arguments):
    [result] = decide(server, "pay(c2)", explain=True).json()["results"]
    agent = delpasp.load(arguments[0], functions=arguments[2])
    assert result["explanation"] == agent.query("pay(c2)").explain().to_dict()


@pytest.mark.parametrize(
    ("facts", "message"),
    [
        ({"waved": ["new"]}, "no rule reads `waved`; did you mean waived?"),
        ({"taxed": [[1, 2]]}, "no rule reads `taxed`"),
        ({'#include "scope.delp"': [[]]}, "no rule reads"),
        ({"waived": [["new", "today"]]}, "row 1 of waived: it has 2 values, but the policy uses 1"),
        ({"booked": [["new", "Free"]]}, "does not match free, as case and spaces count"),
        ({"booked": [["new", "free "]]}, "does not match free"),
        ({"waived": ["C2"]}, "does not match c2"),
        ({"filed": [["new", "01/07/2024"]]}, "the policy has dates"),
        ({"filed": [["new", 20240701]]}, "the policy has dates"),
        ({"expense": [["new", 1, "600"]]}, "the policy has numbers"),
        ({"expense": [["new", 1, "$600.00"]]}, "the policy has numbers"),
        ({"expense": [["new", 1, 300], ["new", 1, 300]]}, "row 2 of expense: it equals row 1"),
        ({"expense": [{"claim": "new", "ammount": 1}]}, "it has no `amount`"),
        ({"waived": [{"claim": "new"}]}, "give the row as a list"),
        ({"waived": [[{"a": 1}]]}, "is not text"),
    ],
)
def test_facts_that_would_miss_the_rules_are_refused(server, facts, message):
    status, error, said = refusal(decide(server, "pay(new)", facts=CASE | facts))
    assert (status, error, message in said) == (422, "question", True), said


def test_slips_against_a_program_without_tables():
    program = "#input guest/2. banned(17). enter(P) -< guest(P, true), not banned(P). ~guest(P, true) <- banned(P)."
    with serving(program, "--decide", "enter/1") as server:
        assert verdicts(server, "enter(P)", guest=[[16, True], [18, "TRUE"], [19, False]])[1][0] == "yes"
        for row, message in ((["17", True], "numbers"), ([16, "yes"], "true or false"), ([17, True], "contradict")):
            assert message in refusal(decide(server, "enter(P)", facts={"guest": [row]}))[2]
        assert (
            'in the query, "16" can never' in refusal(decide(server, 'enter("16")', facts={"guest": [[16, True]]}))[2]
        )


@pytest.mark.parametrize(
    "body",
    [
        "",
        "[]",
        '{"facts": {}}',
        '{"query": "pay(c1)", "fact": {"waived": ["c1"]}}',
        '{"query": "pay(c1)", "facts": {"waived": "c1"}}',
        '{"query": "pay(c1)", "facts": {"waived": "scope.delp"}}',
        '{"query": "pay(c1)", "facts": {"waived": ["c1"], "waived": []}}',
        '{"query": "pay(c1)", "facts": {"waived": [NaN]}}',
        '{"query": "pay(c1)", "explain": "no"}',
        "[" * 100_000,
        b"\xff",
    ],
    ids=lambda body: repr(body[:60]),
)
def test_malformed_requests(server, body):
    response = request("POST", f"{server.url}/v1/decisions", content=body, headers={"Content-Type": "application/json"})
    assert refusal(response)[:2] == (400, "malformed")


@pytest.mark.parametrize("query", ["booked(C, F)", "pay(c1, c2)", "pay(", '#include "scope.delp"'])
def test_only_the_named_predicates_are_decided(server, query):
    assert refusal(decide(server, query))[:2] == (422, "question")


def test_the_description_has_decisions_only_if_they_are_served(server):
    response = request("GET", f"{server.url}/openapi.json")
    assert "/v1/decisions" in response.json()["paths"]
    assert set(re.findall(r'"#/components/schemas/(\w+)"', response.text)) == set(
        response.json()["components"]["schemas"]
    )
    with serving("p.") as plain:
        status, _, message = refusal(decide(plain, "p"))
    assert (status, "without --decide" in message) == (404, True)


def allow_few_results():
    decisions.MAX_RESULTS = 3


def test_a_case_that_fails_and_a_query_with_too_many():
    with serving("n(1). n(0). p(X) -< n(X), _ is 1 / X.", "--decide", "p/1", prelude=allow_few_results) as server:
        assert [answer for answer, _ in verdicts(server, "p(X)", n=[2])] == ["error", "yes", "yes"]
        status, error, message = refusal(decide(server, "p(0)"))
        assert (status, error, "zero" in message, "knowledge.delp" in message) == (422, "program", True, False)
        assert "over 3 instances" in refusal(decide(server, "p(X)", facts={"n": [2, 3]}))[2]


def test_decisions_need_the_token():
    with serving("p.", "--decide", "p/0", DELPASP_TOKEN="correct-horse") as server:
        assert refusal(decide(server, "p"))[0] == 401


@pytest.mark.parametrize(
    ("program", "decided", "status", "message"),
    [
        ("pay(a).", "pay", 2, "NAME/ARITY"),
        ("pay(a).", "pay/2", 1, "did you mean pay/1?"),
        ("banned(bo). u(bo). ok(P) -< u(P), not baned(P).", "ok/1", 1, "no rule reads banned"),
    ],
)
def test_bad_starts(tmp_path, program, decided, status, message):
    (tmp_path / "p.delp").write_text(program)
    found, output, errors = run("serve", tmp_path / "p.delp", "--decide", decided, "--port", 0)
    assert (found, output, message in errors) == (status, "", True), errors
