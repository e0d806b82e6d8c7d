"""Two servers whose experts differ only in private facts give the same bytes, but for the version of the knowledge."""

import json
import random
import re
from contextlib import contextmanager

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from launching import PATIENCE, decide, serving, started
from policies_at_random import CASES, CONCLUDED, QUERIES, forged_questions, result_of, session_options, twins

import delpasp
from delpasp.http import wire

FAILING = "odd(X) -< u(X), _ is 1 / 0.\nodd(X) -< Y > 0, X is Y / 0.\n"
RUNAWAY = ["t(z)", "t(f(X)) -< t(X)", "deep -< t(X), absent(X)", "deep -< t(X)"]
"""Rules whose queries end in an error, and a context whose query ends at a limit."""


@contextmanager
def served_alike(folder, text):
    """Each twin is served from the same path, since a reason may name its file."""
    (folder / "policy.delp").write_text(text)
    decided = [f"{name}/1" for name in (*CONCLUDED, "u", "odd") if f"{name}(" in text]
    with (
        started("serve", folder / "policy.delp", "--port", 0, "--decide", ",".join(decided)) as server,
        httpx.Client(base_url=server.url, trust_env=False, timeout=PATIENCE) as http,
    ):
        yield server, http


def seen(response):
    headers = {name: value for name, value in response.headers.items() if name != "date"}
    return response.status_code, headers, re.sub(rb'("knowledge": ?)"\w+"', rb"\1", response.content)


def cases_to_decide(rng):
    for query in [*rng.sample(QUERIES, 5), "p(X)", "q(X)", "u(X)", "r(hush)", "s(new)", "odd(a)", "odd(X)"]:
        terms = [*CASES, "new", "hush", "HUSH", "98765", 98765]
        rows = {name: rng.sample(terms, 1) for name in ("u", "v", "w", "~u", "p")}
        rows |= {name: [[rng.choice(CASES), rng.choice(terms)]] for name in ("e", "n")}
        yield {"query": query, "facts": dict(rng.sample(sorted(rows.items()), rng.randrange(3))), "explain": True}


@settings(max_examples=settings().max_examples // 10)
@given(st.integers(0, 2**32).map(random.Random))
def test_private_facts_change_nothing_that_a_client_sees(tmp_path_factory, rng):
    *experts, client = twins(rng)
    experts = [re.sub(r"(?m)^open: ", "", text) + FAILING for text in experts]
    sessions = [(query, session_options(rng)) for query in [*rng.sample(QUERIES, 2), "p(X)", "odd(a)"]]
    questions = [wire.QUESTION.dump_python(one, mode="json") for one in forged_questions(rng, experts[0], client)]
    questions += [{"kind": "query", "topic": {"query": query}} for query in ("odd(a)", "u(", "u(a)")]
    questions += [{"kind": "query", "topic": {"query": "deep", "context": RUNAWAY}}]
    requests = [(wire.QUESTIONS, one) for one in questions] + [(wire.DECISIONS, one) for one in cases_to_decide(rng)]
    folder = tmp_path_factory.mktemp("twins")

    def everything(expert):
        with served_alike(folder, expert) as (server, http):

            def transcript(query, options):
                return json.dumps(delpasp.consult(delpasp.parse(client), server.url, query, **options).transcript)

            found = [seen(http.post(path, json=body)) for path, body in requests]
            return [*found, *(result_of(lambda one=one: transcript(*one)) for one in sessions)]

    for first, second in zip(*map(everything, experts), strict=True):
        assert first == second


CLINIC = """hiv(ann). salary(ann, 98765). staff(ann). staff(bo). #private hiv/1. #private salary/2. #input asks/1.
hire(P) -< staff(P).  ill: ~hire(P) -< staff(P), hiv(P).  badge(P) -< staff(P).  badge(P) -< asks(P).
earns(P, S) -< salary(P, S).  bonus(P, B) -< salary(P, S), B is S / 5.  ratio(P) -< salary(P, S), _ is S / 0.
"""
DECIDED = ("--decide", "hire/1,badge/1,earns/2,bonus/2,ratio/1")


@pytest.fixture(scope="module")
def closed():
    with serving(CLINIC, *DECIDED) as server:
        yield server


@pytest.fixture(scope="module")
def disclosing():
    with serving(
        CLINIC + "#disclose hire/1. #disclose earns/2. #disclose bonus/2. #disclose ratio/1.", *DECIDED
    ) as server:
        yield server


def is_withheld(response):
    return (response.status_code, response.json().get("error")) == (403, "withheld")


def test_a_secret_predicate_is_withheld_whatever_it_holds(closed):
    assert all(is_withheld(decide(closed, query)) for query in ("hire(ann)", "hire(bo)", "hire(P)", "~hire(nobody)"))
    assert "every decision on hire/1 will be withheld; to give its answers, add `#disclose hire/1.`" in closed.err


@pytest.mark.parametrize("facts", [{"hiv": ["bo"]}, {"~hiv": ["ann"]}, {"~hiv": ["bo"]}, {"hire": []}])
def test_facts_of_a_secret_predicate_are_withheld(closed, disclosing, facts):
    assert is_withheld(decide(closed, "badge(ann)", facts=facts))
    assert is_withheld(decide(disclosing, "hire(ann)", facts=facts))


def test_an_open_predicate_has_reasons_without_places(closed):
    response = decide(closed, "badge(cy)", facts={"asks": ["cy"]}, explain=True)
    [result] = response.json()["results"]
    assert (result["reason"], result["explanation"]["answer"]) == ("badge(P) -< asks(P)", "yes")
    assert "knowledge.delp" not in response.text


def test_a_disclosed_predicate_gives_its_answers_and_no_more(disclosing):
    results = decide(disclosing, "hire(P)", explain=True).json()["results"]
    assert [list(one.values()) for one in results] == [
        ["hire(ann)", "no", {"P": "ann"}, None, None],
        ["hire(bo)", "yes", {"P": "bo"}, None, None],
    ]
    assert decide(disclosing, "bonus(ann, B)").json()["results"][0]["bindings"] == {"B": 19753}
    assert is_withheld(decide(disclosing, "earns(ann, S)"))
    for query in ("ratio(ann)", "ratio(P)"):
        text = decide(disclosing, query).text
        assert ("a built-in failed" in text, "98765" in text) == (True, False)
