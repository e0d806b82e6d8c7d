"""The client against servers that fail or misbehave."""

import gzip
import json
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import asdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count, repeat

import pytest
from launching import CLIENT, EXPERT, QUERY, run

import delpasp
from delpasp.http import client as remote
from delpasp.http import connection, wire
from delpasp.session.expert import Expert

HONEST = Expert(delpasp.parse(EXPERT))


@pytest.fixture(autouse=True)
def _short_pauses(monkeypatch):
    monkeypatch.setattr(remote, "PAUSES", (0.001,) * len(remote.PAUSES))


@contextmanager
def mock(respond):
    """A server's URL, and the headers of the requests that it gets. `respond` gives the raw bytes, or their pieces."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            seen.append(self.headers)
            response = respond(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            with suppress(ConnectionError):
                for piece in [response] if isinstance(response, bytes) else response:
                    self.wfile.write(piece)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", seen
        finally:
            server.shutdown()


def http(body, status=200, header="Server: mock"):
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    return f"HTTP/1.0 {status} Mock\r\n{header}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body


def reply(kind, **fields):
    return http({"knowledge": "1", "revision": wire.REVISION, "reply": {"kind": kind, **fields}})


def honest(question):
    found = HONEST.reply(wire.QUESTION.validate_python(question))
    return http(wire.SUCCESS.dump_json(wire.Success("1", found, wire.REVISION)))


def after_a_good_start(respond):
    return lambda question: (honest if question["kind"] == "query" else respond)(question)


def failure(respond, kind=delpasp.ExpertError, **options):
    """The message that ends the session, and the number of requests."""
    client = delpasp.parse(CLIENT)
    with mock(respond) as (url, seen), pytest.raises(kind) as caught:
        delpasp.consult(client, url, QUERY, **options)
    assert client.to_text() == CLIENT
    return str(caught.value), len(seen)


@pytest.mark.parametrize("fault", [b"", http(b"", 503), http(b"{}" * 9)[:-5]], ids=["closed", "busy", "cut short"])
def test_faults_are_retried_but_not_for_ever(fault):
    turns = count(1)
    with mock(lambda question: fault if next(turns) % 4 else honest(question)) as (url, _):
        assert delpasp.consult(delpasp.parse(CLIENT), url, QUERY).status == "agreed"
    assert failure(lambda _: fault)[1] == 4


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (http(b"<html>"), "not valid"),
        (http(b"[" * 100_000), "not valid"),
        (http({"reply": {"kind": "withheld"}}), "knowledge: Field required"),
        (http(gzip.compress(b"{}"), header="Content-Encoding: gzip"), "not valid"),
        (http(b"<html>", 404), "404 Not Found"),
        (http({"error": "internal", "message": "oops"}, 500), "did not answer: oops"),
        (http({"error": "question", "message": "no such line", "knowledge": "2"}, 422), "changed during"),
        (http({"knowledge": "2", "reply": {"kind": "withheld"}}), "changed during"),
        (reply("gossip"), "not valid"),
        (reply("preference", preference="best"), "not valid"),
        (reply("holdings", held=["yes"]), "not valid"),
        (reply("no-opinion"), "with a no-opinion"),
        (reply("correction", denied=["absent"]), "not asked about"),
        (reply("correction", missing=["p("]), "cannot be read"),
        (reply("correction", missing=["p % \x1b[2J"]), "control characters"),
        (reply("correction"), "no progress"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_replies(response, message):
    found, requests = failure(after_a_good_start(lambda _: response))
    assert (message in found, requests) == (True, 2)


def test_an_expert_that_teaches_for_ever():
    numbers = count()
    message, requests = failure(after_a_good_start(lambda _: reply("correction", missing=[f"p({next(numbers)})"])))
    assert ("same question" in message, requests) == (True, 1 + remote.MAX_REPEATS)


def test_an_expert_that_raises_a_new_objection_with_each_answer(monkeypatch):
    def respond(question):
        n = len(question.get("line", ())) // 2 + (question["kind"] != "query")
        if question["kind"] == "preference-question":
            return reply("preference", preference="grt" if question["attacker"]["claim"][0] == "~" else "les")
        claim = f"good({n})" if n else QUERY
        rules = [f"{claim} -< not bad({n})"]
        support = [f"~bad({n - 1}) <- good({n})"] * bool(n) + [f"next({n})"]
        argument = {"claim": claim, "rules": rules, "support": support}
        if n == 0:
            return reply("justification", argument=argument)
        point = {"claim": f"bad({n - 1})", "rules": [0], "support": [], "preference": "grt"}
        return reply("defeater", argument=argument, point=point, denier_point=None)

    monkeypatch.setattr(remote, "MAX_QUESTIONS", 12)
    with mock(respond) as (url, seen), pytest.raises(delpasp.ExpertError, match="12 questions have not ended"):
        delpasp.consult(delpasp.parse("bad(N) -< next(N)."), url, QUERY)
    assert len(seen) == 12


def test_a_server_of_the_first_revision():
    """It would ignore the request to name unknown facts, and overrule them in silence."""

    def first_revision(question):
        if question["kind"] not in ("query", "preference-question", "denier-question", "review"):
            return http({"error": "malformed", "message": "the request is not a question"}, 400)
        found = HONEST.reply(wire.QUESTION.validate_python(question | {"topic": {"query": QUERY}}))
        return http({"knowledge": "1", "reply": asdict(found)})

    assert "use --unknown-facts overrule" in failure(first_revision)[0]
    assert "leave out --learn" in failure(first_revision, learn="rules")[0]
    assert "give them with --context" in failure(first_revision, personal="in_debt/1")[0]
    with mock(first_revision) as (url, _):
        assert delpasp.consult(delpasp.parse(CLIENT), url, QUERY, unknown_facts="overrule").status == "agreed"


def test_an_endless_reply(monkeypatch):
    monkeypatch.setattr(remote, "MAX_RECEIVED", 100_000)
    assert "more than 100,000 bytes" in failure(lambda _: repeat(b"HTTP/1.0 200 OK\r\n\r\n" + b" " * 5000))[0]


def dripping(start, drop):
    yield start
    for _ in range(60_000):
        time.sleep(0.01)
        yield drop


@pytest.mark.parametrize("start", [b"HTTP/1.0 200 OK\r\nSlow: ", b"HTTP/1.0 200 OK\r\n\r\n"], ids=["head", "body"])
def test_a_slow_server(start, monkeypatch):
    monkeypatch.setattr(remote, "PATIENCE", 0.2)
    assert "did not reply within 0.2 s" in failure(lambda _: dripping(start, b"z"))[0]
    assert "time limit of 0.3 s" in failure(lambda _: dripping(start, b"z"), delpasp.TimeLimitError, timeout=0.3)[0]


def test_a_silent_server_and_the_command(tmp_path):
    (path := tmp_path / "client.delp").write_text(CLIENT)
    released = threading.Event()
    with mock(after_a_good_start(lambda _: released.wait() and b"")) as (url, _):
        status, _, errors = run("session", url, path, QUERY, "-o", path, "--timeout", 0.5)
        released.set()
    assert (status, "time limit of 0.5 s" in errors, path.read_text()) == (3, True, CLIENT)


def test_the_token_follows_no_redirect(monkeypatch):
    monkeypatch.setenv("DELPASP_TOKEN", "secret")
    with mock(honest) as (elsewhere, seen):
        assert "redirects" in failure(lambda _: http(b"", 307, f"Location: {elsewhere}/v1/questions"))[0]
    assert not seen


def test_a_redirect_that_makes_no_sense():
    for location in ("http://[", "//127.0.0.1:port", "http://xn--/"):
        assert "expert at" in failure(lambda _, to=location: http(b"", 307, f"Location: {to}"))[0]


@pytest.mark.parametrize(
    "response",
    [
        http({"error": "limit", "message": "\x1b[2Jsecret\nAgreed.\r" + "long " * 9000}, 422),
        reply("\x1b[2Jsecret\nAgreed."),
        b"\x1b[2Jsecret\r\n\r\n",
    ],
    ids=["error", "kind", "status line"],
)
def test_errors_are_safe_to_show(response, monkeypatch):
    monkeypatch.setenv("DELPASP_TOKEN", "secret")
    message, _ = failure(lambda _: response, delpasp.DelpError)
    assert (message.isprintable(), "secret" in message, len(message) < 2200) == (True, False, True)


def test_loopback_takes_no_proxy(monkeypatch):
    with mock(honest) as (proxy, proxied), mock(honest) as (url, seen):
        for name in ("http_proxy", "all_proxy", "no_proxy"):
            for spelling in (name, name.upper()):
                monkeypatch.setenv(spelling, "" if name == "no_proxy" else proxy)
        assert delpasp.consult(delpasp.parse(CLIENT), url, QUERY).status == "agreed"
    assert (len(seen), proxied) == (3, [])


@pytest.mark.parametrize(
    ("no_proxy", "is_proxied"),
    [("", True), ("10.0.0.0/8, far.example", True), ("127.0.0.1", False), ("127.0.0.0/8", False)],
)
def test_other_hosts_take_the_proxy_of_the_environment(monkeypatch, no_proxy, is_proxied):
    """Both servers are on this machine, which the client is made to take for another."""
    monkeypatch.setattr(connection, "is_loopback", lambda _: False)
    with mock(honest) as (proxy, proxied), mock(honest) as (url, seen):
        for name, value in {"http_proxy": proxy, "all_proxy": proxy, "no_proxy": no_proxy}.items():
            monkeypatch.setenv(name, value)
            monkeypatch.setenv(name.upper(), value)
        assert delpasp.consult(delpasp.parse(CLIENT), url, QUERY).status == "agreed"
    assert (len(proxied), len(seen)) == ((3, 0) if is_proxied else (0, 3))


def test_a_character_that_is_newer_than_this_python():
    """The first is an emoji of Unicode 15, and the second is in no version yet."""
    fact = 'mood("\U0001fae8\U0001fbff")'
    argument = {"claim": "p", "rules": [f"p -< {fact}"], "support": [fact]}
    with mock(lambda _: reply("justification", argument=argument)) as (url, _):
        assert delpasp.consult(delpasp.parse(""), url, "p").client.query(fact)


@pytest.mark.parametrize(
    "url", ["expert.delp", "", "localhost:1", "ftp://localhost", "http://", "http://[", "http://a..b", "http://a:99999"]
)
def test_what_is_no_url(url):
    with pytest.raises(delpasp.ProgramError, match="is not an expert's URL"):
        remote.RemoteExpert(url)


@pytest.mark.parametrize("url", ["http://ann:secret@localhost", "http://localhost?token=secret", "ftp://a:secret@b"])
def test_a_secret_in_a_url_is_not_shown(url):
    with pytest.raises(delpasp.ProgramError, match="DELPASP_TOKEN") as caught:
        remote.RemoteExpert(url)
    assert "secret" not in str(caught.value)
