"""Ordinary shapes of program, each grown tenfold through every way of using it. The cost should grow about as much."""

import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks import policies
from benchmarks.cliffs import SECONDS, each
from benchmarks.measure import DELPASP, call, expect, run


class Shape(NamedTuple):
    program: str
    """One or more statements on each line."""
    query: str
    answer: str


def checklist(n):
    """A strict rule with many conditions, each of them defeasible."""
    body = ", ".join(f"c{i}(X)" for i in range(n))
    rules = each(n, lambda i: f"c{i}(X) -< u(X).")
    return Shape(f"u(a).\n{rules}p(X) <- {body}.\n~p(X) -< v(X).\n", "p(a)", "yes")


def taxonomy(n):
    """A deep class hierarchy, with a default at the top and an exception halfway down."""
    classes = each(n, lambda i: f"c{i}(X) <- c{i + 1}(X).")
    return Shape(f"c{n}(a).\n{classes}p(X) -< c0(X).\n~p(X) -< c{n // 2}(X).\n", "p(a)", "no")


def no_debts(n):
    """An assumption with a local variable, and many instances, all of them defeated."""
    rules = "clear -< not owes(_).\nowes(B) -< bill(B).\n~owes(B) -< bill(B), paid(B).\n"
    return Shape(rules + each(n, lambda i: f"bill(b{i}). paid(b{i})."), "clear", "yes")


def share_of_total(n):
    """A count of the rows that pass a test against a sum over all rows."""
    rules = "total(T) <- T = #sum{A, E : cost(E, A)}.\nbig(E) <- cost(E, A), total(T), A * 100000 > T.\n"
    rules += "audit -< N = #count{E : big(E)}, N > 1.\n"
    return Shape(rules + each(n, lambda i: f"cost(e{i}, {i % 7 + 1})."), "audit", "yes")


def long_list(n):
    members = ", ".join(f"k{i}" for i in range(n))
    rules = f"ok(X) <- code(X, K), K in [{members}].\nall -< N = #count{{X : ok(X)}}, N >= {n}.\n"
    return Shape(rules + each(n, lambda i: f"code(c{i}, k{i})."), "all", "yes")


def running_balance(n):
    rules = "balance(0, 0).\nbalance(E, B) <- balance(D, A), next(D, E), paid(E, P), B is A + P.\n"
    rules += f"solvent -< balance({n}, B), B > 0.\n"
    return Shape(rules + each(n, lambda i: f"next({i}, {i + 1}). paid({i + 1}, 5)."), "solvent", "yes")


def grid(n):
    """Routes across a square of n crossings, some of which are closed."""
    side = round(n**0.5)
    rules = "at(0) -< true.\nat(Y) -< at(X), road(X, Y), not closed(Y).\nclosed(X) -< works(X).\n"
    roads = each(side * side, lambda i: f"road({i}, {i + side})." + f" road({i}, {i + 1})." * ((i + 1) % side > 0))
    works = each(side - 2, lambda i: f"works({(i + 1) * (side + 1)}).")
    return Shape(rules + roads + works, f"at({side * side - 1})", "yes")


def wide_join(n):
    """One rule that reads and tests many attributes of a case."""
    body = ", ".join(f"a{i}(X, V{i}), V{i} > 0" for i in range(n))
    return Shape(each(n, lambda i: f"a{i}(c, 1).") + f"p(X) -< {body}.\n~p(X) -< a0(X, 0).\n", "p(c)", "yes")


def many_constraints(n):
    """Many strict rules against a conclusion, each of which Π must be checked for."""
    rules = each(n, lambda i: f"~ok(X) <- flag{i}(X), case(X). flag{i}(d{i}).")
    return Shape(f"case(a). ok(b).\nok(X) -< case(X).\n{rules}", "ok(a)", "yes")


def synonyms(n):
    """An equivalence, written as a symmetric and a transitive rule."""
    rules = "same(X, Y) <- alias(X, Y).\nsame(X, Y) <- same(Y, X).\nsame(X, Z) <- same(X, Y), same(Y, Z).\n"
    rules += "banned(X) -< same(X, Y), listed(Y).\nlisted(n0).\n"
    return Shape(rules + each(n, lambda i: f"alias(n{i}, n{i + 1})."), f"banned(n{n})", "yes")


SHAPES = {
    checklist: 50,
    taxonomy: 200,
    no_debts: 100,
    share_of_total: 1000,
    long_list: 500,
    running_balance: 300,
    grid: 100,
    wide_join: 20,
    many_constraints: 200,
    synonyms: 10,
}


def add_by_line(path, query):
    """Build the program one line at a time, and ask at the end. Gives the answer and the CPU seconds."""
    import delpasp

    agent, start = delpasp.parse(""), time.process_time()
    for line in Path(path).read_text().splitlines():
        agent.add(line)
    return str(agent.query(query).answer), time.process_time() - start


def timed_shape(shape, folder):
    """The CPU seconds for each use."""
    program, client = folder / "program.delp", folder / "client.delp"
    program.write_text(shape.program)
    client.write_text("")
    uses = {
        "query": [program, shape.query],
        "explain": [program, shape.query],
        "check": [program],
        "session": [program, client, shape.query],
    }
    for use, arguments in uses.items():
        done = run([*DELPASP, use, *arguments], SECONDS)
        if done.output is not None and use in ("query", "explain"):
            expect(done.output.partition("\n")[0].split()[-1].lower(), shape.answer, shape.query)
        yield f"{use}_s", f"over {SECONDS}" if done.output is None else round(done.cpu, 2)
    answer, seconds = call(add_by_line, program, shape.query)[0]
    expect(answer, shape.answer, shape.query)
    yield "add_s", round(seconds, 2)


def shapes(settings):
    """Ten shapes at two sizes, as whole commands. `add` builds the program one line at a time from Python."""
    for make, size in SHAPES.items():
        if not settings.quick:
            for n in (size, 10 * size):
                yield {"shape": make.__name__, "size": n, **dict(timed_shape(make(n), settings.folder))}
            continue
        shape = make(9)
        (settings.folder / "program.delp").write_text(shape.program)
        expect(add_by_line(settings.folder / "program.delp", shape.query)[0], shape.answer, shape.query)
        yield {"shape": make.__name__, "size": 9}


def case_times(name, size, folder, count):
    """The CPU seconds for an explanation, and for a session, about each of some cases spread over the table."""
    import delpasp

    job, folder = getattr(policies, name)(size), Path(folder)
    policies.write(job, folder)
    agent = delpasp.load(folder / "policy.delp", facts={table: folder / f"{table}.csv" for table in job.tables})
    uses = {
        "explanation": lambda query: str(agent.query(query).explain()),
        "session": lambda query: delpasp.consult(delpasp.parse(""), agent, query),
    }
    cases = job.tables[job.cases.partition("(")[0]][1][:: size // count]
    times = {use: [] for use in uses}
    for case, *_ in cases:
        for use, work in uses.items():
            start = time.process_time()
            work(f"{job.query.partition('(')[0]}({case})")
            times[use].append(time.process_time() - start)
    return {use: sorted(seconds[1:]) for use, seconds in times.items()}  # The first includes the imports.


def one_case(settings):
    """An explanation and a session about one case of a large table, on a loaded agent."""
    size, count = (100, 4) if settings.quick else (100_000, 100)
    for name in ("network", "access"):
        for use, seconds in call(case_times, name, size, settings.folder / name, count)[0].items():
            figures = {"median_s": median(seconds), "p95_s": seconds[len(seconds) * 95 // 100], "worst_s": seconds[-1]}
            yield {"policy": name, "cases": size, "use": use, **{key: round(s, 3) for key, s in figures.items()}}
