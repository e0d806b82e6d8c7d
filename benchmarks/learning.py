"""A branch with an outdated lending policy learns from head office, and what sessions cost as they grow."""

import time
from pathlib import Path
from statistics import median

from benchmarks import policies
from benchmarks.measure import call, expect

WAYS = ("instances", "rules", "mirror")
_OUTDATED = {
    "I < 20000": "I < 35000",
    "I >= 90000": "I >= 120000",
    "creditworthy(P) -< poor(P), backed(P).": "",
    "% Section 6": "~lend(P) -< sector(P, mining), creditworthy(P), affords(P).\n% Section 6",
}


def offices(cases):
    """Head office and the branch, over the same applicants."""
    import delpasp

    job = policies.lending(cases)
    columns, people = job.tables["applicant"]
    facts = {name: [(row[0], row[n]) for row in people] for n, name in enumerate(columns.split()) if n}
    facts["guarantor"] = job.tables["guarantor"][1]
    outdated = job.policy
    for current, old in _OUTDATED.items():
        expect(current in outdated, True, f"the policy's {current}")
        outdated = outdated.replace(current, old)
    return delpasp.parse(job.policy, facts=facts), delpasp.parse(outdated, facts=facts)


def _lines(agent):
    return len(agent.to_text(tables=False).splitlines())


def curve(way, checkpoints, tested):
    """The branch asks about the cases that it gets wrong, and is tested on others that it never asks about."""
    import delpasp

    head_office, branch = offices(tested + 12 * checkpoints[-1])
    unseen = [f"lend(p{n})" for n in range(tested)]
    wanted = [head_office.query(query).answer for query in unseen]
    asked = (f"lend(p{n})" for n in range(tested, tested + 12 * checkpoints[-1]))
    rows, sent, lost = [], 0, 0
    for sessions in range(checkpoints[-1] + 1):
        if sessions in checkpoints:
            right = sum(branch.query(query).answer == answer for query, answer in zip(unseen, wanted, strict=True))
            figures = {"accuracy": round(100 * right / tested, 1), "sent": sent, "lost": lost, "lines": _lines(branch)}
            rows.append({"case": way, "sessions": sessions, **figures})
        differing = (
            one
            for one in asked
            if (given := head_office.query(one)).answer != "undecided" and given != branch.query(one)
        )
        if query := next(differing, None):
            outcome = delpasp.consult(branch, head_office, query, learn=way)
            expect(outcome.answer, head_office.query(query).answer, query)
            branch = outcome.client
            sent, lost = sent + outcome.summary["clauses_sent"], lost + outcome.summary["clauses_withdrawn"]
    return rows


def learning(settings):
    """Accuracy in percent on cases never asked about, and the clauses sent and lost so far, for each --learn."""
    checkpoints, tested = ([0, 1, 3], 50) if settings.quick else ([0, 1, 2, 3, 5, 10, 20, 40, 60, 80, 100], 2000)
    for way in WAYS:
        yield from call(curve, way, checkpoints, tested)[0]


def plot(rows, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 3.4), layout="constrained")
    panels = ("accuracy", "Right on cases never asked about (%)"), ("sent", "Clauses sent"), ("lost", "Clauses lost")
    for axes, (key, label) in zip(figure.subplots(1, 3), panels, strict=True):
        for way, style in zip(WAYS, ("o-", "s--", "^:"), strict=True):
            axes.plot(
                *zip(*((row["sessions"], row[key]) for row in rows if row["case"] == way), strict=True),
                style,
                label=way,
            )
        axes.set_xscale("symlog", linthresh=1, linscale=0.4)
        axes.set_xticks([0, 1, 3, 10, 30, 100], ["0", "1", "3", "10", "30", "100"])
        axes.set(xlabel="Sessions", ylabel=label, xlim=(-0.2, 130))
        axes.grid(alpha=0.3)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", title="--learn")
    figure.savefig(Path(path), dpi=110)


def _timed(action):
    start = time.process_time()
    result = action()
    return time.process_time() - start, result


def mirror(cases):
    import delpasp

    head_office, branch = offices(cases)
    query = next(one for n in range(cases) if head_office.query(one := f"lend(p{n})").answer == "yes")
    seconds, outcome = _timed(lambda: delpasp.consult(branch, head_office, query, learn="mirror"))

    def wrong(agent):
        return sum(agent.query(("lend", f"p{n}")) != head_office.query(("lend", f"p{n}")) for n in range(cases))

    expect((wrong(outcome.client), outcome.differences), (0, []), "the branch after mirroring")
    note = (
        f"{wrong(branch):,} wrong before, none after; {_lines(outcome.client)} lines, the policy {_lines(head_office)}"
    )
    return {"case": "mirror, cases", "size": cases, "cpu_ms": round(1000 * seconds, 1), "note": note}


def personal_facts(count):
    """Two allergies for each patient, so the expert's goal has an argument that is not known."""
    import delpasp

    expert = delpasp.parse(
        "contains(pill, s1). take(P, D) -< contains(D, _), not bad(P, D). bad(P, D) <- allergic(P, S), contains(D, S)."
        "~take(P, D) -< bad(P, D). ~take(P, D) -< allergic(P, S), rare(S), contains(D, _). rare(s2)."
    )
    rows = [(f"p{n // 2}", f"s{n % 7}") for n in range(count)]
    client = delpasp.parse("#personal allergic/2.", facts={"allergic": rows})
    delpasp.consult(delpasp.parse("allergic(p0, s1). #personal allergic/2."), expert, "take(p0, pill)")
    times = []
    for patient in range(0, 420, 7):
        seconds, outcome = _timed(lambda: delpasp.consult(client, expert, f"take(p{patient}, pill)"))  # noqa: B023
        told = sorted(outcome.steps[0].told)
        expect((outcome.answer, told), ("no", [f"allergic(p{patient}, s{n})" for n in (0, 1)]), "a patient's session")
        times.append(seconds)
    note = f"the first took {1000 * times[0]:.1f} ms"
    return {"case": "#personal facts", "size": count, "cpu_ms": round(1000 * median(times), 2), "note": note}


def long_life(sessions):
    """Each session teaches a fact and two instances, one with a comparison, and leaves a #prefer and an #agreed."""
    import delpasp

    cases = range(sessions + 1)
    rules = "ok(X) -< sound(X). sound(X) -< score(X, S), S > 5."
    expert = delpasp.parse(rules, facts={"score": [(f"c{n}", 6 + n % 90) for n in cases]})
    client = delpasp.parse("~ok(X) -< rumour(X).", facts={"rumour": [(f"c{n}",) for n in cases]})
    delpasp.consult(client, expert, f"ok(c{sessions})")
    times = []
    for n in range(sessions):
        seconds, outcome = _timed(lambda: delpasp.consult(client, expert, f"ok(c{n})"))  # noqa: B023
        client = outcome.client
        times.append(seconds)
    expect((len(client.program.agreements), client.query("ok(c0)").answer), (sessions, "yes"), "the agreements")
    first, last = (1000 * sum(some) / len(some) for some in (times[:8], times[-max(8, sessions // 50) :]))
    note = f"the first took {first:.2f} ms"
    return {"case": "the last of so many sessions", "size": sessions, "cpu_ms": round(last, 2), "note": note}


def objections(count):
    import delpasp

    known = "a.\n" + "".join(f"b{n}. ~p -< m{n}, a. m{n} -< b{n}.\n" for n in range(count))
    answers = "p -< a.\n" + "".join(f"~m{n} -< b{n}, k{n}. k{n}.\n" for n in range(count))
    client, expert = delpasp.parse(known), delpasp.parse(known + answers)
    seconds, outcome = _timed(lambda: delpasp.consult(client, expert, "p"))
    expect((outcome.answer, outcome.summary["arguments_sent"]), ("yes", count + 1), "the objections")
    return {
        "case": "objections",
        "size": count,
        "cpu_ms": round(1000 * seconds),
        "note": f"{len(outcome.steps):,} steps",
    }


def session_scale(settings):
    """The CPU time of one session, without loading, as the client, its history and the session itself grow."""
    sizes = {
        mirror: ([200], [100_000]),
        personal_facts: ([1000], [1000, 1_000_000]),
        long_life: ([20], [10_000]),
        objections: ([20], [100, 300, 1000]),
    }
    for measure, (quick, full) in sizes.items():
        yield from (call(measure, size)[0] for size in (quick if settings.quick else full))
