"""Many clients against one `delpasp serve`, all on this machine. Prints the figures as JSON.

    python benchmarks/serving.py [--quick] [--decisions]

The expert is the market family. Each session is about another company. A third of the clients know nothing, a third
object that the fusion makes the company risky, and a third hold a fact that they must give up.

With --decisions, one client sends one case after another to `serve --decide`. The policy is `claims`, with a million
facts in its tables, and each case is a new claim on a new flight, with ten facts of its own.
"""

import argparse
import http.client
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import repeat
from pathlib import Path

import policies
import psutil
from families import market, text

import delpasp

FACTS_PER_COMPANY = 2.7
FACTS_PER_CLAIM = 4.7
CLIENTS = (
    "",
    "good_price({c}). in_fusion({c}, {next}). ~buy(T) -< good_price(T), risky(T). risky(T) -< in_fusion(T, Y).",
    "~good_price({c}). rumour({c}). ~buy(T) -< rumour(T).",
)


@contextmanager
def started(folder, *arguments):
    """The server's process and URL."""
    command = [sys.executable, "-m", "delpasp", "serve", *map(str, arguments), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=folder) as server:
        try:
            line = server.stdout.readline() or sys.exit("the server did not start")
            yield psutil.Process(server.pid), line.split()[-1]
        finally:
            server.terminate()


@contextmanager
def serving(companies, workers):
    """The server's process and URL, and how many facts it has."""
    clauses = market(companies)[0]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "market.delp")
        path.write_text(text(clauses))
        with started(folder, path, "--workers", workers) as (server, url):
            yield server, url, sum("<" not in clause for clause in clauses)


def session(url, number, company):
    """What went wrong, if anything, and the number of questions and of seconds."""
    start = time.perf_counter()
    client = delpasp.parse(CLIENTS[number % 3].format(c=f"c{company}", next=f"c{company + 1}"))
    try:
        outcome = delpasp.consult(client, url, f"buy(c{company})")
    except delpasp.DelpError as error:
        return str(error), 0, time.perf_counter() - start
    problem = None if (outcome.status, outcome.answer) == ("agreed", "yes") else f"{outcome.status}: {outcome.answer}"
    return problem, sum(len(step.messages) for step in outcome.steps) // 2, time.perf_counter() - start


def crowd(url, sessions, clients):
    """Some of the sessions, so many at a time. Also gives the processor time that they took."""
    before = time.process_time()
    with ThreadPoolExecutor(clients) as threads:
        results = list(threads.map(lambda one: session(url, *one), sessions))
    return results, time.process_time() - before


def family(server):
    return [one for one in (server, *server.children()) if one.status() != psutil.STATUS_ZOMBIE]


def memory(server):
    """In MB. The proportional size counts a shared page once, and grows as the workers touch the program's pages."""
    sizes = [process.memory_full_info() for process in family(server)]
    return {
        "processes": len(sizes),
        "front_resident": round(sizes[0].rss / 1e6, 1),
        "largest_worker_resident": round(max(size.rss for size in sizes[1:]) / 1e6, 1),
        "total_proportional": round(sum(getattr(size, "pss", size.uss) for size in sizes) / 1e6, 1),
    }


def processor_seconds(server):
    """Of the front process, and of its workers."""
    own = server.cpu_times()
    workers = sum(sum(process.cpu_times()[:2]) for process in server.children())
    return own.user + own.system, own.children_user + own.children_system + workers


def measure(facts, sessions, clients, workers, processes):
    companies = int(facts / FACTS_PER_COMPANY) + 2
    warranted = [company for company in range(0, companies - 1, 2) if company % 5 != 4]
    warm_up = 2 * clients
    total = warm_up + sessions
    plan = [(number, warranted[number * len(warranted) // total]) for number in range(total)]
    shares = [len(range(n, clients, processes)) for n in range(processes)]
    with ProcessPoolExecutor(processes) as pool:
        pool.submit(int).result()  # They start now, before this process holds the text of the program.
        with serving(companies, workers) as (server, url, facts):

            def run(some):
                return list(pool.map(crowd, repeat(url), [some[n::processes] for n in range(processes)], shares))

            run(plan[:warm_up])
            before, spent, start = memory(server), processor_seconds(server), time.perf_counter()
            crowds = run(plan[warm_up:])
            seconds = time.perf_counter() - start
            front, reasoning = (now - then for now, then in zip(processor_seconds(server), spent, strict=True))
            after = memory(server)
    problems, questions, waits = zip(*(result for results, _ in crowds for result in results), strict=True)
    costs = {"clients": sum(cost for _, cost in crowds), "front": front, "workers": reasoning}
    waits = sorted(waits)
    return {
        "facts": facts,
        "clients": clients,
        "workers": workers,
        "cores": os.cpu_count(),
        "sessions": len(problems),
        "questions": sum(questions),
        "seconds": round(seconds, 2),
        "sessions_per_second": round(sessions / seconds, 1),
        "errors": sum(map(bool, problems)),
        "error_messages": dict(Counter(filter(None, problems)).most_common(5)),
        "session_seconds": {"median": round(waits[sessions // 2], 3), "longest": round(waits[-1], 3)},
        "processor_ms_per_session": {name: round(1000 * cost / sessions, 2) for name, cost in costs.items()},
        "memory_before_mb": before,
        "memory_after_mb": after,
    }


def claim(rng, number):
    """A request, and whether the claim is due, worked out from the policy as its author meant it."""
    case, flight = f"new{number}", f"flight{number}"
    cancelled, own_staff, is_late = rng.random() < 0.3, rng.random() < 0.4, rng.random() < 0.15
    delay, cause = rng.randrange(600), rng.choice(["weather", "strike", "fault"])
    fare, amounts = rng.choices(["public", "free"], [9, 1])[0], rng.choices([12, 35, 140, 400], k=2)
    rows = {"flown": "2022-03-01", "cancelled": cancelled, "delay": delay, "cause": cause, "own_staff": own_staff}
    facts = {name: [[flight, value]] for name, value in rows.items()}
    rows = {"booked": flight, "fare": fare, "filed": "2025-06-01" if is_late else "2022-04-01"}
    facts |= {name: [[case, value]] for name, value in rows.items()}
    facts["expense"] = [[case, f"receipt{n}", amount] for n, amount in enumerate(amounts)]
    is_excused = cause == "weather" or (cause == "strike" and not own_staff)
    is_due = ((cancelled or delay >= 180) and not is_excused) or sum(amounts) > 500
    return json.dumps({"query": f"pay({case})", "facts": facts}), is_due and fare != "free" and not is_late


def measure_decisions(facts, requests):
    rng = random.Random(7)
    job = policies.claims(int(facts / FACTS_PER_CLAIM))
    facts = sum(cell != "" for name in ("flight", "claim") for row in job.tables[name][1] for cell in row[1:])
    facts += len(job.tables["expense"][1])
    with tempfile.TemporaryDirectory() as folder:
        policies.write(job, Path(folder))
        tables = [part for one in job.facts for part in ("--facts", one)]
        del job
        with started(folder, "policy.delp", "--decide", "pay/1", *tables) as (server, url):
            connection = http.client.HTTPConnection(url.removeprefix("http://"))
            spent, waits, errors = processor_seconds(server), [], 0
            for body, is_due in (claim(rng, number) for number in range(requests)):
                start = time.perf_counter()
                connection.request("POST", "/v1/decisions", body.encode(), {"Content-Type": "application/json"})
                response = connection.getresponse().read()
                waits.append(1000 * (time.perf_counter() - start))
                answers = [result["answer"] for result in json.loads(response).get("results", ())]
                errors += answers != ["yes" if is_due else "no"]
            front, worker = (now - then for now, then in zip(processor_seconds(server), spent, strict=True))
            sizes = memory(server)
    first, waits = waits[0], sorted(waits)
    times = {"first": first, "median": waits[requests // 2], "99th": waits[requests * 99 // 100], "longest": waits[-1]}
    costs = {"front": front, "worker": worker}
    return {
        "facts": facts,
        "requests": requests,
        "errors": errors,
        "milliseconds": {name: round(value, 2) for name, value in times.items()},
        "processor_ms_per_request": {name: round(1000 * cost / requests, 2) for name, cost in costs.items()},
        "starting_cpu_s": round(sum(spent), 1),
        "memory_mb": sizes,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--quick", action="store_true", help="a small run, to see that everything works")
    parser.add_argument("--decisions", action="store_true", help="time decisions, and not sessions")
    parser.add_argument("--facts", type=int, help="1,000,000 unless quick")
    parser.add_argument("--sessions", type=int, help="or decisions; 2,000 unless quick")
    parser.add_argument("--clients", type=int, help="50 unless quick")
    parser.add_argument("--workers", type=int, default=1, help="the server's")
    parser.add_argument("--processes", type=int, default=2, help="how many the clients are spread over")
    options = parser.parse_args()
    facts, sessions, clients = (5000, 60, 6) if options.quick else (1_000_000, 2000, 50)
    clients = options.clients or clients
    processes = min(options.processes, clients)
    facts, sessions = options.facts or facts, options.sessions or sessions
    if options.decisions:
        figures = measure_decisions(facts, sessions)
    else:
        figures = measure(facts, sessions, clients, options.workers, processes)
    print(json.dumps(figures, indent=2))
    return 1 if figures["errors"] else 0


if __name__ == "__main__":
    sys.exit(main())
