"""Whole commands on the families: against the peer, at large sizes, and as the size grows."""

import json
import shlex
import sys
from pathlib import Path
from statistics import geometric_mean

from benchmarks import families, hard
from benchmarks.measure import DELPASP, ROOT, ask, call, expect, run, write_case

# family: (a size for --quick, the size for the peer, the peer's recorded CPU seconds, the large size, the answer)
FAMILIES = {
    "chain": (50, 10_000, 13.6, 100_000, "yes"),
    "tree": (3, 6, 1.4, 10, "yes"),
    "dag": (4, 4, None, 10_000, "yes"),
    "levels": (50, 100_000, 3.1, 300_000, "undecided"),
    "teams": (2, 5, 1.7, 7, "undecided"),
    "birds": (50, 100_000, 1.6, 1_000_000, "yes"),
    "birds_all": (50, 3_000, 12.7, 100_000, None),
    "market": (50, 100_000, 3.2, 1_000_000, "yes"),
    "ladder": (50, 1_000, 3.8, 10_000, "yes"),
    "ladder_attacked": (14, 14, 7.8, 200, "undecided"),
    "debate": (30, 30, 6.0, 100, "no"),
}
YARDSTICK = "d = {}\nfor i in range(1500000): d[str(i % 50021)] = i"
YARDSTICK_RECORDED = 0.39
"""What the yardstick took beside the peer's recorded times."""
PEER_LIMIT = 30


def write_family(stem, name, size):
    clauses, queries = getattr(families, name)(size)
    answers = [FAMILIES[name][-1] or ("no" if n % 3 else "yes") for n in range(len(queries))]
    write_case(stem, families.text(clauses), zip(queries, answers, strict=True))


def _family(settings, name, size, *options, repeats=1):
    stem = settings.folder / f"{name}-{size}"
    call(write_family, stem, name, size)
    return stem, ask(f"{stem}.delp", f"{stem}.answers", *options, repeats=1 if settings.quick else repeats)


def _peer_seconds(settings, stem):
    """Infinite if the peer does not finish. It takes one query, so more are asked by a last line of the program."""
    if not settings.peer:
        return None
    lines = Path(f"{stem}.answers").read_text().splitlines()
    queries, answers = zip(*(line.rsplit(" ", 1) for line in lines), strict=True)
    program = Path(f"{stem}.delp")
    if len(queries) > 1:
        asking = f":- forall(member(Q, [{', '.join(queries)}]), (once(answer(Q, A)), writeln(A))), halt.\n"
        text, program = program.read_text() + asking, Path(f"{stem}-asking.delp")
        program.write_text(text)
    words = shlex.split(settings.peer)
    command = [word.replace("{program}", str(program)).replace("{query}", queries[0]) for word in words]
    done = run(command, PEER_LIMIT, repeats=3, statuses=None)
    if not (done.output or "").strip():
        return float("inf")
    expect(tuple(done.output.lower().split()[-len(answers) :]), answers, f"the peer on {stem.name}")
    return done.cpu


def peer(settings):
    """Each family at the size where the peer takes seconds."""
    scale = 1 if settings.quick else run([sys.executable, "-c", YARDSTICK], repeats=5).cpu / YARDSTICK_RECORDED
    ratios = []
    for name, (quick, size, recorded, _, _) in FAMILIES.items():
        stem, ours = _family(settings, name, quick if settings.quick else size, repeats=5)
        measured = _peer_seconds(settings, stem)
        theirs = measured or (recorded * scale if recorded else float("inf"))
        row = {"case": stem.name, **ours.figures()}
        if measured or not settings.quick:
            finished = theirs < float("inf")
            ratios += [theirs / ours.cpu] * finished
            row["peer_s"] = round(theirs, 2) if finished else "unfinished"
            row |= {
                "peer_figure": "measured" if measured else "scaled",
                "times": round(ratios[-1], 1) if finished else "",
            }
        yield row
    if ratios:
        yield {"case": "geometric mean", "times": round(geometric_mean(ratios), 1)}


def _generated(name):
    """Programs from DPG, which are not bundled. There are none unless they lie beside the checkout."""
    path = ROOT.parent / "shared" / "conformance" / f"{name}.jsonl"
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def large(settings):
    """Each family at a size that the peer cannot reach, and the generated programs if they are at hand."""
    for name, (_, _, _, size, _) in () if settings.quick else FAMILIES.items():
        stem, ours = _family(settings, name, size, repeats=2)
        yield {"case": stem.name, **ours.figures()}
    for case in _generated("generated"):
        if case["name"].startswith("small" if settings.quick else "large"):
            program = settings.folder / f"{case['name']}.delp"
            program.write_text(case["program"])
            done = run([*DELPASP, "query", program, "--all"])
            found = dict(line.lower().split(": ") for line in done.output.splitlines())
            expect({atom: found.get(atom, "undecided") for atom in case["answers"]}, case["answers"], case["name"])
            yield {"case": f"generated-{case['name']}", **done.figures()}


def crowded(settings):
    """Each of the hardest queries of larger generated programs as a command of its own, and then every atom."""
    cases = [case for case in _generated("crowded") if case["unfinished"]]
    for case in cases[-1:] if settings.quick else cases:
        program = settings.folder / f"{case['name']}.delp"
        program.write_text(case["program"])
        hardest = [run([*DELPASP, "query", program, query]) for query in case["unfinished"]]
        done = run([*DELPASP, "query", program, "--all"])
        found = dict(line.lower().split(": ") for line in done.output.splitlines())
        expect({atom: found.get(atom, "undecided") for atom in case["answers"]}, case["answers"], case["name"])
        for query, alone in zip(case["unfinished"], hardest, strict=True):
            expect(alone.output.split()[-1].lower(), found[query], f"{query} of {case['name']}")
        row = {"case": case["name"], "queries": len(hardest), "slowest_s": round(max(hardest).cpu, 2)}
        yield row | {"all_s": round(done.cpu, 2), "peak_mb": round(done.megabytes)}


def exponential(settings):
    """Disputes in which listing the arguments or the lines would never end."""
    size = 12 if settings.quick else 200
    for maker in hard.HARD:
        clauses, query, answer = maker(size)
        stem = settings.folder / f"{maker.__name__}-{size}"
        write_case(stem, families.text(clauses), [(query, answer)])
        yield {"case": stem.name, **ask(f"{stem}.delp", f"{stem}.answers").figures()}


def startup(settings):
    """A four-line program, beside importing the two libraries."""
    repeats, program = 1 if settings.quick else 30, settings.folder / "four.delp"
    program.write_text("chicken(tina).\nbird(X) <- chicken(X).\nflies(X) -< bird(X).\n~flies(X) -< chicken(X).\n")
    ours = run([*DELPASP, "query", program, "flies(tina)"], repeats=repeats)
    expect(ours.output, "flies(tina): NO\n", "the four-line program")
    floor = run([sys.executable, "-c", "import clingo, click"], repeats=repeats)
    yield {
        "case": "four lines",
        **ours.figures(),
        "imports_s": round(floor.cpu, 3),
        "times": round(ours.cpu / floor.cpu, 2),
    }


def scaling(settings):
    """Sizes ten times apart. `growth` compares each with the one before."""
    tops = {"chain": 100_000, "dag": 30_000, "levels": 1_000_000, "birds_all": 100_000, "market": 1_000_000}
    for name, top in (tops | {"ladder": 30_000, "ladder_attacked": 30_000}).items():
        before = None
        for size in (10,) if settings.quick else (top // 100, top // 10, top):
            ours = _family(settings, name, size, repeats=2)[1]
            growth = (
                {"time_growth": ours.cpu / before.cpu, "memory_growth": ours.megabytes / before.megabytes}
                if before
                else {}
            )
            yield {
                "case": name,
                "size": size,
                **ours.figures(),
                **{key: round(value, 1) for key, value in growth.items()},
            }
            before = ours


def jobs(settings):
    """A folder of programs with one process and with two, by the clock."""
    count, size = (4, 50) if settings.quick else (60, 3000)
    for number in range(count):
        clauses, _ = families.chain(size + number)
        (settings.folder / f"{number}.delp").write_text(families.text(clauses))
    walls = []
    for processes in (1, 2):
        command = [*DELPASP, "query", settings.folder, f"a{size}", "--jobs", processes]
        runs = [run(command) for _ in range(1 if settings.quick else 3)]
        expect([line.split()[-1] for line in runs[0].output.splitlines()], ["YES"] * count, "the folder")
        walls.append(min(done.wall for done in runs))
    yield {
        "programs": count,
        "one_job_s": round(walls[0], 2),
        "two_jobs_s": round(walls[1], 2),
        "times": round(walls[0] / walls[1], 2),
    }
