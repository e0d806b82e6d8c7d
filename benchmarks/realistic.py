"""The workloads, through the command line and through Python: one query, thousands, an explanation and a session."""

import csv
import json
from statistics import median

from benchmarks.library import timed
from benchmarks.measure import DELPASP, ask, call, expect, run, write_case
from benchmarks.workloads import WORKLOADS

SIZES = {"lending": 200_000, "network": 20_000, "groups": 100_000}
SEED = 7


def write_workload(folder, name, size, count):
    workload = WORKLOADS[name](size, SEED)
    answers = [(workload.pattern.format(one), workload.expected(one)) for one in workload.individuals[1 : count + 1]]
    first = next(pair for pair in answers if pair[1] == "yes")
    write_case(f"{folder}/{name}", workload.rules, answers)
    write_case(f"{folder}/{name}-client", workload.client, [first])
    for table, rows in workload.tables.items():
        with open(f"{folder}/{table}.csv", "w", newline="") as file:
            csv.writer(file).writerows(rows)
    return [table for table, rows in workload.tables.items() if rows], sum(map(len, workload.tables.values())), first[0]


def in_python(name, size, count):
    import delpasp

    workload = WORKLOADS[name](size, SEED)
    loading, agent = timed(lambda: delpasp.parse(workload.rules, facts=workload.tables))
    client = delpasp.parse(workload.client, facts=workload.tables)
    asked = workload.individuals[1 : count + 1]
    runs = [timed(agent.query, workload.pattern.format(one)) for one in asked]
    for one, (_, result) in zip(asked, runs, strict=True):
        expect(result.answer, workload.expected(one), result.query)
    warranted = [result for _, result in runs if result.answer == "yes"][:5]
    sessions = [timed(delpasp.consult, client, agent, result.query) for result in warranted]
    expect({outcome.answer for _, outcome in sessions}, {"yes"}, f"sessions on {name}")
    return {
        "load_s": loading,
        "one_query_s": runs[0][0],
        "batch_s": sum(seconds for seconds, _ in runs),
        "explain_s": median(timed(lambda result=result: str(result.explain()))[0] for result in warranted),
        "session_s": median(seconds for seconds, _ in sessions),
    }


def workloads(settings):
    """The command's figures include loading; Python's do not. A batch is 5,000 queries."""
    folder, count = settings.folder, 50 if settings.quick else 5000
    for name, size in SIZES.items():
        size = 200 if settings.quick else size
        tables, facts, query = call(write_workload, folder, name, size, count)[0]
        own, theirs = (
            [f"--{flag}={table}={folder}/{table}.csv" for table in tables] for flag in ("facts", "expert-facts")
        )
        own.append("--no-header")
        program, client = f"{folder}/{name}.delp", f"{folder}/{name}-client.delp"
        explained = run([*DELPASP, "explain", program, query, "--json", *own])
        session = run([*DELPASP, "session", program, client, query, "--json", *own, *theirs])
        expect([json.loads(done.output)["answer"] for done in (explained, session)], ["yes", "yes"], name)
        command = {
            "one_query_s": ask(program, f"{folder}/{name}-client.answers", *own).cpu,
            "batch_s": ask(program, f"{folder}/{name}.answers", *own).cpu,
            "explain_s": explained.cpu,
            "session_s": session.cpu,
        }
        for interface, figures in (("Python", call(in_python, name, size, count)[0]), ("command", command)):
            yield {"case": name, "facts": facts, "through": interface, **{k: round(v, 3) for k, v in figures.items()}}
