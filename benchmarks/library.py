"""The Python interface on large agents: loading, single queries, changes and sessions."""

import random
import time
from pathlib import Path
from statistics import median

from benchmarks import families
from benchmarks.measure import call, expect

LINES = {
    "plain": "owns(p{0}, c{1}).",
    "commented": "owns(p{0}, c{1}). % row {0}",
    "quoted": 'owns("Person {0}", c{1}).',
    "csv": "p{0},c{1}",
}
RULE = "investor(P) -< owns(P, _).\n"


def timed(function, *arguments):
    start = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - start, result


def write_facts(path, style, size):
    with open(path, "w") as file:
        file.write("person,company\n" if style == "csv" else "")
        file.writelines(LINES[style].format(n, n * 7919 % size) + "\n" for n in range(size))
        file.write("" if style == "csv" else RULE)


def load_and_ask(path, style):
    import delpasp

    agent = delpasp.parse(RULE, facts={"owns": path}) if style == "csv" else delpasp.load(path)
    return agent.query('investor("Person 7")' if style == "quoted" else "investor(p7)").answer


def ground_in_clingo(path):
    import clingo

    control = clingo.Control()
    control.add("base", [], Path(path).read_text().removesuffix(RULE))
    control.ground([("base", [])])
    return len(control.symbolic_atoms)


def loading(settings):
    """Loading and indexing facts and answering one query, beside clingo adding and grounding the same facts."""
    size, path = 100 if settings.quick else 1_000_000, settings.folder / "facts"
    for style, count in [*((style, size) for style in LINES), ("plain", 10 * size)]:
        call(write_facts, path, style, count)
        answer, done = call(load_and_ask, path, style)
        expect(answer, "yes", f"loading {style}")
        yield {"case": style, "facts": count, **done.figures()}
        if (style, count) == ("plain", size):
            atoms, done = call(ground_in_clingo, path)
            expect(atoms, size, "clingo")
            yield {"case": "plain, in clingo", "facts": count, **done.figures()}


def market_agent(facts):
    import delpasp

    companies = facts * 10 // 27
    return delpasp.parse(families.text(families.market(companies)[0])), companies


def query_latencies(facts):
    agent, companies = market_agent(facts)
    new, changed = [], []
    for n in random.Random(1).sample(range(0, companies - 1, 10), min(2000, companies // 10)):
        seconds, result = timed(agent.query, f"buy(c{n})")
        expect(result.answer, "yes", result.query)
        new.append(seconds)
        for change, answer in ((agent.add, "no"), (agent.retract, "yes")):
            seconds, result = timed(lambda change=change, n=n: change(f"closing(c{n}).") or agent.query(f"buy(c{n})"))
            expect(result.answer, answer, result.query)
            changed.append(seconds)
    return median(new), median(changed)


def latency(settings):
    """The median time for a new query, and for changing one fact and asking again, on the market family."""
    for facts in (300,) if settings.quick else (100_000, 1_000_000):
        new, changed = min(call(query_latencies, facts)[0] for _ in range(1 if settings.quick else 3))
        yield {"facts": facts, "new_query_ms": round(new * 1000, 3), "change_and_ask_ms": round(changed * 1000, 3)}


def session_times(facts):
    import delpasp
    from delpasp.examples import path_of

    def agent(name):
        unrelated = "".join(f"in_fusion(c{n}, c{n + 1}).\nstrong_co(c{n}).\n" for n in range(facts // 2))
        return delpasp.parse(Path(path_of(name)).read_text() + unrelated)

    expert, client = agent("expert"), agent("client")
    delpasp.consult(delpasp.parse(""), delpasp.parse("p."), "p")  # Imports are no part of a session's cost.
    runs = [timed(delpasp.consult, client, expert, "buy_stocks(acme)") for _ in range(50)]
    expect({len(outcome.steps) for _, outcome in runs}, {5}, "the steps of the session")
    return runs[0][0], median(seconds for seconds, _ in runs)


def session_cost(settings):
    """One five-step session, with so many unrelated facts of the same predicates on each side."""
    for facts in (100,) if settings.quick else (1000, 1_000_000):
        first, usual = call(session_times, facts)[0]
        yield {"facts": facts, "first_ms": round(first * 1000, 2), "median_ms": round(usual * 1000, 2)}
