"""A served expert is just an expert."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from shutil import which

import pytest
import split_policy
from cases import ROOT, cases
from launching import (
    CLIENT,
    ENDLESS,
    EXPERT,
    QUERY,
    ask,
    busy_worker,
    is_running,
    lack_fork,
    piped,
    run,
    serving,
    started,
    until,
)

import delpasp


@pytest.fixture(scope="module")
def server():
    with serving(EXPERT, "--workers", 2) as server:
        yield server


def transcript(client, expert, query, **options):
    return delpasp.consult(delpasp.parse(client), expert, query, expert_name="it", **options).transcript


@pytest.mark.parametrize("case", cases("sessions"))
def test_conformance_cases_give_the_local_transcript(case):
    client = delpasp.parse(case["client"])
    options = {"unknown_facts": "overrule", "expert_name": "it"}
    local = delpasp.consult(client, delpasp.parse(case["expert"]), case["query"], **options)
    with serving(case["expert"]) as server:
        remote = delpasp.consult(client, server.url, case["query"], **options)
    assert remote.transcript == local.transcript
    assert remote.client.to_text() == local.client.to_text()
    assert remote.answer == case["answer"]


@pytest.mark.parametrize(
    ("query", "options"),
    [
        ("buy_stocks(magma)", {}),
        ("buy_stocks(magma)", {"context": "has_new_product(magma)."}),
        ('buy_stocks("Peña \\u001b")', {"context": 'has_new_product("Peña \\u001b").'}),
        (QUERY, {"strategy": "worst-case"}),
        (QUERY, {"known": CLIENT}),
    ],
)
def test_options_give_the_local_transcript(server, query, options):
    local = transcript(CLIENT, delpasp.parse(EXPERT), query, **options)
    assert transcript(CLIENT, server.url + "/", query, **options) == local


@pytest.mark.parametrize(
    "options", [{"context": "~in_debt(acme)."}, {"strategy": "boldest"}, {"strategy": "informed"}, {"known": "p(."}]
)
def test_bad_topics_give_the_local_error(server, options):
    errors = []
    for expert in (delpasp.parse(EXPERT), server.url):
        with pytest.raises(delpasp.ProgramError) as caught:
            transcript(CLIENT, expert, QUERY, **options)
        errors.append((type(caught.value), str(caught.value)))
    assert errors[0] == errors[1]


DOCTOR = """#agent "dr". pain(ann). pain(bo). pain(cy). u. w. s -< u. p -< w.
usual: take(X) -< pain(X).  risky: ~take(X) -< allergic(X).  risky > usual.  #phrase take(X) "{X} may take it"."""
PATIENT = "pain(ann). allergic(ann). allergic(bo). ~take(X) -< pain(X), allergic(X)."


@pytest.fixture(scope="module")
def doctor():
    with serving(DOCTOR) as server:
        yield server


@pytest.mark.parametrize(
    ("client", "query", "options", "status"),
    [
        ("allergic(ann). r: ~take(X) -< allergic(X). t: take(X) -< pain(X). r > t.", "take(ann)", {}, "needs-context"),
        (PATIENT, "take(ann)", {"unknown_facts": "tell"}, "agreed"),
        (PATIENT + "#personal allergic/1.", "take(bo)", {}, "agreed"),
        ("", "take(ann)", {"learn": "rules"}, "agreed"),
        ("~take(X) -< pain(X).", "take(X)", {"learn": "mirror"}, "agreed"),
        ("", ["take(ann)", "take(cy)", "s"], {}, "agreed"),
        ('~s -< u, p. u. s -< u. #agreed s by "dr".', "p", {}, "agreed"),
        ('~s -< u, p. u. s -< u. #agreed s by "blog".', "p", {}, "agreed"),
        ('~s -< u, p. u. s -< u. #agreed s by "law". #trust "law" > "dr".', "p", {}, "rejected"),
    ],
)
def test_each_way_of_learning_gives_the_local_transcript_and_page(doctor, client, query, options, status):
    experts = (delpasp.parse(DOCTOR), doctor.url)
    local, remote = (delpasp.consult(delpasp.parse(client), expert, query, **options) for expert in experts)
    assert (remote.status, remote.transcript) == (status, local.transcript)
    assert (remote.client.to_text(), remote.to_html()) == (local.client.to_text(), local.to_html())


def test_an_expert_is_named_by_its_host_unless_it_has_a_name(server, doctor):
    for url, query, name in ((server.url, QUERY, "127.0.0.1"), (doctor.url, "s", "dr")):
        assert f'#agreed {query} by "{name}".' in delpasp.consult(delpasp.parse(""), url, query).client.to_text()


@pytest.mark.parametrize("learn", ["instances", "rules"])
def test_includes_tables_functions_sums_and_dates(tmp_path, learn):
    arguments = split_policy.write(tmp_path)
    expert = delpasp.load(arguments[0], functions=arguments[2])
    with started("serve", *arguments, "--port", 0, "--known", arguments[0]) as server:
        assert server.url
        for path in tmp_path.glob("*.*"):
            path.unlink()
        for query in ("pay(c1)", "pay(c2)", "amount(c1, 660.22)"):
            found = transcript("", server.url, query, learn=learn, strategy="smallest")
            assert (found["outcome"], found) == (
                "agreed",
                transcript("", expert, query, learn=learn, strategy="smallest"),
            )


@pytest.mark.parametrize("directive", ['#include "{}"', '#table leak from "{}"'])
@pytest.mark.parametrize("field", ["query", "context", "known"])
def test_no_message_makes_the_server_read_a_file(server, tmp_path, directive, field):
    """Opening the pipe would block the worker for good."""
    os.mkfifo(pipe := tmp_path / "leak.csv")
    text = directive.format(pipe)
    topic = {
        "query": {"query": text},
        "context": {"context": [text]},
        "known": {"known": f"{text}.", "strategy": "informed"},
    }
    assert ask(server, **topic[field]).json()["error"] == "question"


def test_a_limit_on_size_is_a_limit_error(server):
    with pytest.raises(delpasp.LimitError, match="limit on size"):
        transcript("", server.url, "deep", context="t(z). t(s(X)) -< t(X). deep -< t(X), absent(X). deep -< t(X).")


def test_contexts_stay_apart(server):
    def answer(number):
        context = ("", "has_new_product(magma).", "~buy_stocks(magma).")[number % 3]
        return delpasp.consult(delpasp.parse(""), server.url, "buy_stocks(magma)", context=context).answer

    with ThreadPoolExecutor(12) as threads:
        assert list(threads.map(answer, range(60))) == ["unknown", "yes", "no"] * 20


def test_the_server_has_a_default_strategy(tmp_path):
    client = "a. z -< a. ~y -< a, z."
    program = "b. c. p -< y. y -< a. p -< q. q -< r. r -< c. " + client + " ~z -< a, b."
    (tmp_path / "known.delp").write_text(client)
    expert = delpasp.parse(program)
    informed, smallest = (transcript(client, expert, "p", known=known)["steps"] for known in (client, None))
    assert informed != smallest
    with serving(program, "--known", tmp_path / "known.delp") as server:
        assert transcript(client, server.url, "p")["steps"] == informed
        assert transcript(client, server.url, "p", strategy="smallest")["steps"] == smallest


def test_the_server_takes_tables_and_criteria(tmp_path):
    (tmp_path / "hurt.csv").write_text("who\ntina\n")
    program = "bird(tina). flies(X) -< bird(X). ~flies(X) -< bird(X), hurt(X)."
    for criterion, outcome in (("specificity", "agreed"), ("none", "no-opinion")):
        with serving(program, "--facts", f"hurt={tmp_path}/hurt.csv", "--criterion", criterion) as server:
            assert transcript("", server.url, "~flies(tina)")["outcome"] == outcome


def test_workers_load_the_program_where_there_is_no_fork():
    with serving(EXPERT, prelude=lack_fork) as server:
        assert transcript(CLIENT, server.url, QUERY) == transcript(CLIENT, delpasp.parse(EXPERT), QUERY)
        assert any("spawn_main" in " ".join(worker.cmdline()) for worker in server.workers)


def test_the_commands_work_together(tmp_path):
    with piped("serve", "example:expert", "--port", 0, "--host", "localhost") as server:
        url = server.stdout.readline().split()[-1]
        remote = run("session", url, "example:client", QUERY, "--expert-name", "expert", "-o", tmp_path / "wiser.delp")
        server.send_signal(signal.SIGINT)
        assert (server.wait(), server.stdout.read(), server.stderr.read()) == (130, "", "")
    assert remote == run("session", "example:expert", "example:client", QUERY)
    assert delpasp.load(tmp_path / "wiser.delp").query(QUERY).answer == "yes"


def test_a_busy_worker_does_not_outlive_a_killed_server():
    with ThreadPoolExecutor(1) as threads, serving(ENDLESS) as server:
        threads.submit(ask, server, "endless")
        worker = busy_worker(server)
        server.process.kill()
        until(lambda: not is_running(worker))


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_workers_end_with_the_server(number):
    with serving(EXPERT, "--workers", 3) as server:
        workers = server.workers
        assert len(workers) == 3
        os.kill(server.process.pid, number)
        assert server.wait()[2] == ""
        until(lambda: not any(map(is_running, workers)))


def test_a_server_killed_in_mid_session_changes_nothing(tmp_path):
    client = delpasp.parse(CLIENT)
    with serving(EXPERT) as server:
        session = delpasp.Session(client, url := server.url, QUERY)
        assert next(session).change.added
        server.process.kill()
        server.wait()
        with pytest.raises(delpasp.ExpertError, match=f"cannot reach the expert at {url}"):
            list(session)
    assert client.to_text() == CLIENT
    (path := tmp_path / "client.delp").write_text(CLIENT)
    status, _, errors = run("session", url, path, QUERY, "-o", path)
    assert (status, errors.count("\n"), path.read_text()) == (5, 1, CLIENT)


@pytest.mark.parametrize("change", ["", "new_co(other)."])
def test_a_session_outlives_a_restart_unless_the_knowledge_changed(change):
    with serving(EXPERT) as first:
        session = delpasp.Session(delpasp.parse(CLIENT), url := first.url, QUERY)
        next(session)
    with serving(EXPERT + change, "--port", url.rpartition(":")[2]):
        if change:
            with pytest.raises(delpasp.ExpertError, match="changed during the session"):
                list(session)
        else:
            assert session.outcome.status == "agreed"


@pytest.mark.skipif(not which("openssl"), reason="a certificate is made with openssl")
def test_tls(tmp_path, monkeypatch):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext"
    command = ["openssl", *options.split(), "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    with serving(EXPERT, "--tls-cert", certificate, "--tls-key", key) as server:
        assert server.url.startswith("https://")
        with pytest.raises(delpasp.ExpertError, match="certificate verify failed"):
            transcript(CLIENT, server.url, QUERY)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert transcript(CLIENT, server.url, QUERY)["outcome"] == "agreed"
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "absent.pem"))
        with pytest.raises(delpasp.ExpertError, match="SSL_CERT_FILE"):
            transcript(CLIENT, server.url, QUERY)


def lack(package):
    for name in ("app", "server", "client"):
        sys.modules.pop(f"delpasp.http.{name}", None)
        vars(sys.modules["delpasp.http"]).pop(name, None)
    sys.modules[package] = None


@pytest.mark.parametrize(
    ("package", "extra", "arguments"),
    [
        ("uvicorn", "serve", ["serve", "example:expert", "--port", 0]),
        ("httpx", "serve", ["session", "{url}", "example:client", QUERY]),
        ("distributed", "cluster", ["query", "example:expert", QUERY, "--scheduler", "{url}"]),
    ],
)
def test_a_missing_extra_gives_the_command(server, package, extra, arguments):
    status, _, errors = run(*(str(one).format(url=server.url) for one in arguments), prelude=partial(lack, package))
    assert (status, errors.count("\n")) == (1, 1)
    assert errors.endswith(f'pip install ".[{extra}]"\n')


@pytest.mark.parametrize(("options", "counted"), [([], "sessions"), (["--decisions"], "requests")])
def test_the_benchmark_runs(options, counted):
    command = [sys.executable, ROOT / "benchmarks" / "serving.py", "--quick", *options]
    done = subprocess.run(command, capture_output=True)
    figures = json.loads(done.stdout)
    assert (done.returncode, figures[counted], figures["errors"]) == (0, 60, 0)
