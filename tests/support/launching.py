"""Running `delpasp` in real processes, on loopback."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psutil

from delpasp.batch import process_pool
from delpasp.cli import main
from delpasp.examples import path_of

EXPERT, CLIENT = (Path(path_of(name)).read_text() for name in ("expert", "client"))
QUERY = "buy_stocks(acme)"
ENDLESS = (
    " ".join(f"n({n})." for n in range(60))
    + " endless -< n(A), n(B), n(C), n(D), n(E), n(F), S is A + B + C + D + E + F, S < 0."
)
"""The query `endless` takes hours, and next to no memory."""
PATIENCE = 120

# Each command is forked from a process that has done the imports, which take far longer than most commands do.
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    ["pytest", "httpx", "psutil", "clingo", "uvicorn.protocols.http.auto"]
    + [f"delpasp.{name}" for name in ("cli.serve", "cli.query", "http.app", "http.server", "http.client", "batch.jobs")]
)


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return found


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def lack_fork():
    """A prelude after which workers are spawned, as they are on macOS and Windows."""
    process_pool.may_fork = lambda: False


def _become(arguments, environment, folder, prelude):
    os.setsid()
    os.environ.clear()
    os.environ.update(environment)
    for number, name in ((1, "out"), (2, "err")):
        os.dup2(os.open(os.path.join(folder, name), os.O_WRONLY), number)
    sys.argv = ["delpasp", *arguments]
    if prelude:
        prelude()
    main()


class Command:
    def __init__(self, arguments, environment, folder, prelude):
        self.arguments = arguments
        self._out, self._err = Path(folder, "out"), Path(folder, "err")
        self._out.touch()
        self._err.touch()
        self.process = _FORKS.Process(target=_become, args=(arguments, environment, folder, prelude))
        self.process.start()

    @property
    def out(self):
        return self._out.read_text()

    @property
    def err(self):
        return self._err.read_text()

    @property
    def workers(self):
        return list(filter(is_running, psutil.Process(self.process.pid).children()))

    @property
    def url(self):
        until(lambda: self.out.endswith("\n") or not self.process.is_alive())
        assert self.out.startswith("Serving on "), self.err
        return self.out.split()[-1]

    def wait(self):
        """The exit status, the output and the errors."""
        self.process.join(PATIENCE)
        return self.process.exitcode, self.out, self.err


@contextmanager
def started(*arguments, prelude=None, **environment):
    """A command in a process group of its own, which is killed afterwards. `prelude` is called in it first."""
    with tempfile.TemporaryDirectory() as folder:
        command = Command(list(map(str, arguments)), os.environ | environment, folder, prelude)
        try:
            yield command
        finally:
            if command.process.is_alive():
                with suppress(ProcessLookupError):
                    os.killpg(command.process.pid, 9)
                command.process.kill()
            command.process.join()


def run(*arguments, **options):
    with started(*arguments, **options) as command:
        return command.wait()


@contextmanager
def piped(*arguments):
    """A command in a new interpreter, with pipes for all three streams."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-m", "delpasp", *map(str, arguments)], text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def serving(program, *options, **environment):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "knowledge.delp")
        path.write_text(program)
        with started("serve", path, "--port", 0, "--timeout", PATIENCE, *options, **environment) as server:
            assert server.url
            yield server


def request(method, url, **options):
    with httpx.Client(trust_env=False, verify=False, timeout=PATIENCE) as client:
        return client.request(method, url, **options)


def ask(server, query=QUERY, headers=None, **topic):
    """The response to the first question of a session."""
    question = {"kind": "query", "topic": {"query": query, **topic}}
    return request("POST", f"{server.url}/v1/questions", json=question, headers=headers)


def decide(server, query, **fields):
    return request("POST", f"{server.url}/v1/decisions", json={"query": query, **fields})


def busy_worker(server):
    """The worker that has begun an endless question."""
    return until(lambda: next((one for one in server.workers if one.cpu_times().user > 0.3), None))
