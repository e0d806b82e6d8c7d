"""What the server refuses, and what it never tells."""

import os
import re
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import httpx
import psutil
import pytest
import split_policy
from launching import (
    CLIENT,
    ENDLESS,
    EXPERT,
    PATIENCE,
    QUERY,
    ask,
    busy_worker,
    is_running,
    request,
    run,
    serving,
    started,
    until,
)

import delpasp
from delpasp.http import dispatch
from delpasp.http import server as listening
from delpasp.session.expert import Expert

TOKEN = "correct-horse-battery"
JSON = {"Content-Type": "application/json"}
SECRETS = "salary(ann, 98765). #private salary/2. rich(X) -< salary(X, S), S > 10. odd -< salary(X, S), _ is S / 0."


@pytest.fixture(scope="module")
def server():
    with serving(EXPERT + SECRETS, "--max-request", 50_000) as server:
        yield server


@pytest.fixture(scope="module")
def guarded():
    with serving(EXPERT, DELPASP_TOKEN=TOKEN) as server:
        yield server


def consult(server, query=QUERY, **options):
    return delpasp.consult(delpasp.parse(CLIENT), server.url, query, **options)


def fault(response):
    assert not re.search(r"98765|knowledge\.delp|\.py\b|Traceback", response.text)
    return response.status_code, response.json()["error"]


def test_the_description_is_complete(server):
    response = request("GET", f"{server.url}/openapi.json")
    description = response.json()
    schemas = description["components"]["schemas"]
    assert set(description["paths"]) == {"/v1/questions", "/health"}
    assert set(re.findall(r'"#/components/schemas/(\w+)"', response.text)) == set(schemas)
    assert {"Query", "DenierQuestion", "Topic", "Defeater", "Holdings", "Failure"} <= set(schemas)


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"{",
        b"\xff\xfe",
        b"[" * 40_000,
        b"[]",
        b'{"kind": "gossip"}',
        b'{"kind": "query"}',
        b'{"kind": "query", "topic": {"query": 1}}',
        b'{"kind": "query", "topic": {"query": "\\ud800"}}',
        b'{"kind": "review", "topic": {"query": "p"}, "clauses": "p"}',
    ],
    ids=lambda body: repr(body[:50]),
)
def test_malformed_requests(server, body):
    assert fault(request("POST", f"{server.url}/v1/questions", content=body, headers=JSON)) == (400, "malformed")
    assert ask(server).status_code == 200


@pytest.mark.parametrize(
    "topic",
    [{"query": "p("}, {"query": "p(X)"}, {"query": "f(" * 5000}, {"context": ["#private p/0"]}, {"context": ["\0"]}],
)
def test_questions_that_make_no_sense(server, topic):
    assert fault(ask(server, **topic)) == (422, "question")


def test_other_paths_and_methods(server):
    assert fault(request("POST", f"{server.url}/v2/questions", json={})) == (404, "not-found")
    assert fault(request("GET", f"{server.url}/v1/questions")) == (405, "method")


def test_oversized_requests(server):
    for content in (b" " * 3_000_000, (b" " * 1000 for _ in range(100))):
        assert fault(request("POST", f"{server.url}/v1/questions", content=content, headers=JSON)) == (413, "too-large")
    with pytest.raises(delpasp.LimitError, match="limit of 50,000 bytes"):
        consult(server, context=" ".join(f"fact({n})." for n in range(6000)))


def test_a_request_that_never_ends():
    with serving(EXPERT, "--timeout", 0.01) as server:
        url = httpx.URL(server.url)
        with socket.create_connection((url.host, url.port), PATIENCE) as connection:
            head = "Host: localhost\r\nContent-Type: application/json\r\nContent-Length: 9"
            connection.sendall(f"POST /v1/questions HTTP/1.1\r\n{head}\r\n\r\n{{".encode())
            assert connection.recv(100).startswith(b"HTTP/1.1 408")


def test_nothing_private_is_told(server):
    assert ask(server, "rich(ann)").json()["reply"] == {"kind": "withheld"}
    assert ask(server, "odd").json()["reply"] == {"kind": "withheld"}
    assert ask(server, context=["~salary(X, S) <- salary(X, S)"]).json()["reply"] == {"kind": "withheld"}


def test_errors_show_no_clause_even_if_none_is_private():
    with serving("n(98765). odd -< n(S), _ is S / 0.") as server:
        assert fault(ask(server, "odd")) == (422, "program")
        with pytest.raises(delpasp.ProgramError, match="a built-in failed"):
            consult(server, "odd")


def break_the_expert():
    Expert.reply = lambda *_: {}["salary(ann, 98765)"]


def test_a_bug_goes_to_the_log_alone():
    with serving(EXPERT, prelude=break_the_expert) as server:
        assert fault(ask(server)) == (500, "internal")
        assert "KeyError" in server.err


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ({"Host": "shop.example"}, (403, "forbidden")),
        ({"Host": "localhost.shop.example:8000"}, (403, "forbidden")),
        ({"Host": "["}, (403, "forbidden")),
        ({"Origin": "null"}, (403, "forbidden")),
        ({"Content-Type": "text/plain"}, (415, "media-type")),
        ({"Content-Type": ""}, (415, "media-type")),
    ],
)
def test_web_pages_cannot_ask(server, headers, expected):
    assert fault(ask(server, headers=headers)) == expected


@pytest.mark.parametrize("host", ["localhost:1", "[::1]:1", "127.0.0.1"])
def test_any_loopback_name_will_do(server, host):
    assert ask(server, headers={"Host": host, "Content-Type": "application/json; charset=utf-8"}).status_code == 200


@pytest.mark.parametrize("value", [b"", b"Bearer", b"Bearer wrong", b"Bearer \xf1", f"Basic {TOKEN}", TOKEN])
def test_only_the_token_admits(guarded, value):
    assert fault(ask(guarded, headers={"Authorization": value})) == (401, "unauthorized")


def test_with_a_token_only_the_health_check_is_open(guarded):
    assert request("GET", f"{guarded.url}/health").json() == {"status": "ok"}
    assert request("GET", f"{guarded.url}/openapi.json").status_code == 401
    assert ask(guarded, headers={"Authorization": f"bearer {TOKEN}", "Host": "expert.example"}).status_code == 200


@pytest.mark.parametrize(
    ("token", "status", "message"),
    [(TOKEN, 0, ""), ("", 5, "needs a token"), ("wrong-horse", 5, "refused the token"), ("a\nhorse", 1, "only ASCII")],
)
def test_the_client_gives_the_token(guarded, tmp_path, token, status, message):
    (path := tmp_path / "client.delp").write_text(CLIENT)
    found, output, errors = run("session", guarded.url, path, QUERY, "-o", path, DELPASP_TOKEN=token)
    assert (found, message in errors, path.read_text() != CLIENT) == (status, True, status == 0)
    assert "horse" not in output + errors + guarded.out + guarded.err


def never_listen():
    listening.listen = None


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "expert.example"])
def test_other_addresses_need_a_token(host):
    status, _, errors = run("serve", "example:expert", "--host", host, prelude=never_listen, DELPASP_TOKEN=" ")
    assert (status, "set DELPASP_TOKEN" in errors) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["absent.delp"], 1, "cannot read absent.delp"),
        (["example:expert", "--strategy", "informed"], 2, "go together"),
        (["example:expert", "--tls-key", "key.pem"], 2, "needs --tls-cert"),
        (["example:expert", "--tls-cert", "absent.pem"], 1, "No such file"),
        (["example:expert", "--tls-cert", __file__], 1, "PEM"),
    ],
)
def test_bad_starts(arguments, status, message):
    found, output, errors = run("serve", *arguments, "--port", 0)
    assert (found, output, message in errors, "Traceback" in errors) == (status, "", True, False)


def test_a_port_in_use(server):
    status, _, errors = run("serve", "example:expert", "--port", httpx.URL(server.url).port)
    assert (status, "already in use" in errors) == (1, True)


def test_a_costly_context_stalls_nobody_and_a_killed_worker_is_replaced():
    with ThreadPoolExecutor(1) as threads, serving(EXPERT) as server:
        costly = threads.submit(consult, server, "endless", context=ENDLESS)
        worker = busy_worker(server)
        assert consult(server).status == "agreed"
        assert not costly.done()
        for one in (killed := {worker, *server.workers}):
            one.kill()
        with pytest.raises(delpasp.ExpertError, match="the expert failed"):
            costly.result()
        until(lambda: not any(map(is_running, killed)))
        assert consult(server).status == "agreed"


@pytest.mark.parametrize("is_impatient", [False, True])
def test_a_server_that_stops_tells_those_who_wait(is_impatient):
    prelude = partial(set_farewell, PATIENCE if is_impatient else 0)
    with ThreadPoolExecutor(1) as threads, serving(ENDLESS, prelude=prelude) as server:
        costly = threads.submit(ask, server, "endless")
        worker = busy_worker(server)
        os.killpg(server.process.pid, signal.SIGINT)
        if is_impatient:
            front = psutil.Process(server.process.pid)
            until(lambda: all(one.status != psutil.CONN_LISTEN for one in front.net_connections()))
            os.killpg(server.process.pid, signal.SIGINT)
        assert fault(costly.result()) == (503, "busy")
        status, _, errors = server.wait()
        assert (status, "Traceback" in errors) == (130, False)
        until(lambda: not is_running(worker))


def set_farewell(seconds):
    listening._FAREWELL = seconds


def lose_the_spares():
    dispatch.SPARES = 0


def test_a_full_server_says_so():
    with serving(EXPERT + ENDLESS, "--timeout", 0.2, prelude=lose_the_spares) as server:
        with ThreadPoolExecutor(20) as threads:
            faults = set(threads.map(lambda _: fault(ask(server, "endless")), range(20)))
        assert faults == {(422, "time-limit"), (503, "busy")}
        until(lambda: ask(server).status_code == 200)


@pytest.mark.parametrize("is_stuck", [False, True])
def test_the_time_limit_holds_even_if_a_worker_cannot_be_interrupted(is_stuck):
    with serving(ENDLESS, "--timeout", 0.2) as server:
        (worker,) = server.workers
        if is_stuck:
            until(lambda: worker.status() == "sleeping")
            worker.suspend()
        with pytest.raises(delpasp.TimeLimitError, match=r"time limit of 0\.2 s for one question"):
            consult(server, "endless")
        until(lambda: not is_running(worker))


def shorten_lives():
    dispatch.LIFETIME = 1000


def test_workers_are_replaced_so_that_nothing_piles_up():
    with serving(EXPERT, prelude=shorten_lives) as server:
        (first,) = server.workers
        assert ask(server).status_code == 200
        assert is_running(first)
        assert ask(server, context=[f"p(X{n}) -< q(X{n})" for n in range(100)]).status_code == 200
        until(lambda: not is_running(first))
        assert consult(server).status == "agreed"


def version(program, *options, **environment):
    with serving(program, *options, **environment) as server:
        return ask(server).json()["knowledge"]


def test_the_version_follows_the_knowledge_and_not_its_place(tmp_path):
    def with_table(name, rows):
        (tmp_path / name).write_text(rows)
        return version(EXPERT, "--facts", f"closing={tmp_path / name}")

    plain, tabled = version(EXPERT), with_table("one.csv", "who\nacme\n")
    assert (plain, tabled) == (version(EXPERT, "--workers", 2), with_table("two.csv", "who\nacme\n"))
    others = [version(EXPERT + "p."), version(EXPERT, "--criterion", "none"), with_table("one.csv", "who\nzeta\n")]
    assert len({plain, tabled, *others}) == 5


def test_the_version_covers_included_files_and_functions(tmp_path):
    def after(folder, name="policy.delp", more=""):
        arguments = split_policy.write(tmp_path / folder)
        with open(tmp_path / folder / name, "a") as file:
            file.write(more)
        with started("serve", *arguments, "--port", 0) as server:
            return ask(server).json()["knowledge"]

    assert after("here") == (plain := after("there"))
    assert len({plain, after("a", "scope.delp", "waived(c2)."), after("b", "taxes.py", "RATE = 2")}) == 3


def test_the_version_cannot_confirm_a_guess_at_a_private_clause():
    program, key = EXPERT + SECRETS, {"DELPASP_VERSION_KEY": "known to servers alone"}
    keyed = version(program, **key)
    assert keyed == version(program, **key)
    guesses = [version(program), version(program), version(program, DELPASP_VERSION_KEY="a guess")]
    assert len({keyed, *guesses, version(program.replace("98765", "98766"), **key)}) == 5


def test_a_server_warns_that_its_version_is_its_own(server, guarded):
    assert "DELPASP_VERSION_KEY" in server.err
    assert guarded.err == ""


def test_a_server_lists_its_secret_predicates_at_the_start(server):
    assert "secret: salary/2 is private" in server.err
    assert "secret: rich/1 can depend on salary/2" in server.err
