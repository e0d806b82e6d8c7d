"""A limit is an error and never an answer, and the agent stays usable."""

import signal
import subprocess
import sys
from itertools import combinations

import pytest

import delpasp
from delpasp.grounding import state


def pigeons(holes):
    """An argument for p would put one pigeon more than there are holes, which takes clingo very long to refute."""
    seats = [f"in({p}, {h}) -< f. seated({p}) -< in({p}, {h})." for p in range(holes + 1) for h in range(holes)]
    clashes = [f"~f <- in({p}, {h}), in({q}, {h})." for p, q in combinations(range(holes + 1), 2) for h in range(holes)]
    return " ".join(["f.", *seats, *clashes, f"p -< {', '.join(f'seated({p})' for p in range(holes + 1))}."])


CROSS_PRODUCT = "f. p -< n(A), n(B), n(C), n(D), A + B + C + D < 0. " + " ".join(f"n({n})." for n in range(1000))


@pytest.mark.parametrize("program", [pigeons(15), CROSS_PRODUCT], ids=["solving", "grounding"])
def test_a_timeout_is_an_error(program):
    agent = delpasp.parse(program)
    attempts = [
        lambda: agent.query("p", timeout=0.1),
        lambda: list(agent.answers(timeout=0.1)),
        lambda: list(agent.arguments("p", timeout=0.1)),
        lambda: delpasp.consult(delpasp.parse(""), agent, "p", timeout=0.1),
    ]
    for attempt in attempts:
        with pytest.raises(delpasp.TimeLimitError):
            attempt()
        assert agent.query("f").answer == "yes"


def test_a_timeout_bounds_loading():
    with pytest.raises(delpasp.TimeLimitError):
        delpasp.parse(f"~f <- n(A), n(B), n(C), n(D), A + B + C + D < 0. {CROSS_PRODUCT}", timeout=0.1)


@pytest.fixture
def low_limits(monkeypatch):
    monkeypatch.setattr(state, "MAX_CONE", 5000)
    monkeypatch.setattr(state, "MAX_COMPUTED", 500)


@pytest.mark.parametrize(
    "rules",
    [
        "n(0). n(Y) <- n(X), Y >= -2000, Y is X - 1. p -< n(X), X < -1999.",
        "n(0). n(Y) <- n(X), X < 2000, Y is X + 1. p -< n(X), X > 1999.",
        "d(X, Y, 1) <- e(X, Y). d(X, Z, M) <- e(X, Y), d(Y, Z, N), M is N + 1. p -< d(_, _, N), N > 49.",
    ],
)
@pytest.mark.usefixtures("low_limits")
def test_a_recursion_that_ends_is_no_runaway(rules):
    assert delpasp.parse(rules, facts={"e": [(n, n + 1) for n in range(50)]}).query("p").answer == "yes"


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("n(s(X)) <- n(X).", "nested more than 200"),
        ("n(f(X, X)) <- n(X).", "100,000 symbols"),
        ("n(Y) <- n(X), Y is X * X.", "100,000 digits"),
        ("n(Y) <- n(X), Y is X + 1.", "different terms, and may never stop"),
        ("m(X) <- n(X). n(Y) <- m(X), Y is X + 1.", "different terms, and may never stop"),
        ("n(X) -< Y is X + 1, n(Y).", "different terms, and may never stop"),
        ("n(Y) <- n(X), X > 0, Y is X + 1.", "different terms, and may never stop"),
        ("n(Y) <- n(X), X < 1000000, Y is X + 1.", "ground rules and answers"),
    ],
)
@pytest.mark.usefixtures("low_limits")
def test_a_runaway_rule_is_named(rule, cause):
    agent = delpasp.parse(f"n(2).\n{rule}\np -< n(X).")
    with pytest.raises(delpasp.LimitError, match=cause) as error:
        agent.query("n(3)" if "-<" in rule else "p")
    assert (error.value.place.line, agent.query("n(2)").answer) == (2, "yes")


@pytest.mark.parametrize("ban", ["~t({b}, {a}).", "banned({b}, {a})."])
@pytest.mark.usefixtures("low_limits")
def test_what_was_added_within_the_limit_loads_again(ban):
    agent = delpasp.parse("t(X, Y) <- e(X, Y). t(X, Z) <- e(X, Y), t(Y, Z). ~t(X, Y) <- banned(X, Y).")
    for n in range(200):
        agent.add(f"e({n}, {n + 1}). {ban.format(a=n, b=n + 1)}")
    assert delpasp.parse(agent.to_text()).query("t(0, 9)").answer == "yes"
    with pytest.raises(delpasp.ProgramError, match="contradict"):
        delpasp.parse(agent.to_text() + ban.format(a=150, b=100))


def command(tmp_path, *arguments):
    (tmp_path / "hard.delp").write_text(pigeons(15))
    return [sys.executable, "-m", "delpasp", "query", tmp_path / "hard.delp", *arguments]


def test_the_command_ends_with_status_3(tmp_path):
    done = subprocess.run(command(tmp_path, "p", "--timeout", "0.3"), capture_output=True, text=True)
    assert (done.returncode, done.stdout, "time limit" in done.stderr) == (3, "", True)


def test_ctrl_c_ends_the_command_quietly(tmp_path):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command(tmp_path, "--from", "-"), text=True, **pipes) as process:
        print("f\np", file=process.stdin, flush=True)
        assert process.stdout.readline() == "f: YES\n"
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (130, "")
