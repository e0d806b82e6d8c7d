"""Running one case in a process of its own, and checking what it prints."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parent.parent
DELPASP = [sys.executable, "-m", "delpasp"]


class WrongAnswer(Exception):
    pass


class Run(NamedTuple):
    cpu: float
    wall: float
    megabytes: float
    output: str | None
    """None if the process was stopped at the time limit."""

    def figures(self):
        return {"cpu_s": round(self.cpu, 3), "peak_mb": round(self.megabytes)}


def run(command, limit=300, repeats=1, statuses=(0,)):
    """The run with the least CPU time, child processes included."""
    runs = [_run(list(map(str, command)), limit, statuses)]
    while len(runs) < repeats and runs[0].output is not None:
        runs.append(_run(list(map(str, command)), limit, statuses))
    return min(runs)


def _run(command, limit, statuses):
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=errors, cwd=ROOT)
        timer = threading.Timer(limit, os.kill, (process.pid, signal.SIGKILL))
        timer.start()
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        timer.cancel()
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if wall < limit and statuses and process.returncode not in statuses:
            raise WrongAnswer(f"{' '.join(command)} ended with status {process.returncode}:\n{errors.read()[-2000:]}")
        megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        return Run(usage.ru_utime + usage.ru_stime, wall, megabytes, output.read() if wall < limit else None)


def call(function, *arguments):
    """Call a function of this package in a fresh process. Gives its result, and the run.

    Large inputs are made this way too, because a child starts with the peak memory of its parent.
    """
    code = (
        f"import json, os, sys; from {function.__module__} import {function.__name__} as f; "
        "print(json.dumps(f(*json.loads(sys.argv[1]))), flush=True); os._exit(0)"
    )
    done = run([sys.executable, "-c", code, json.dumps(arguments, default=str)], limit=900)
    return json.loads(done.output), done


def expect(found, expected, what):
    """`expected` is None where there is no independent way to know."""
    if expected is not None and found != expected:
        raise WrongAnswer(f"{what}: expected {expected!r:.200}, but got {found!r:.200}")


def ask(program, answers, *options, repeats=1):
    """Time `delpasp query` on the queries in a file of `query answer` lines, and check each answer."""
    queries = Path(f"{answers}.queries")
    with open(answers) as lines, queries.open("w") as out:
        out.writelines(line.rpartition(" ")[0] + "\n" for line in lines)
    done = run([*DELPASP, "query", program, "--from", queries, *options], repeats=repeats)
    with open(answers) as lines:
        for printed, line in zip(done.output.splitlines(), lines, strict=True):
            expected = line.split()[-1]
            expect(printed.split()[-1].lower(), None if expected == "None" else expected, printed)
    return done._replace(output="")


def write_case(stem, text, answers):
    """Write a program, and its answers as `ask` reads them."""
    Path(f"{stem}.delp").write_text(text)
    Path(f"{stem}.answers").write_text("".join(f"{query} {answer}\n" for query, answer in answers))
