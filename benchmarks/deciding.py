"""`decide` and `diff` as whole commands, from CSV to CSV, beside clingo with each policy stratified by hand."""

import sys
import time
from pathlib import Path

from benchmarks import more_policies, policies
from benchmarks.measure import DELPASP, call, expect, run

SIZES = {"lending": 10**6, "claims": 10**6, "access": 10**5, "network": 10**5}
SIZES |= dict.fromkeys(("benefits", "sanctions", "enrolment"), 500_000)
QUICK = 300


def write(name, size, folder):
    """The arguments of `decide`, with whole paths."""
    job = getattr(more_policies if hasattr(more_policies, name) else policies, name)(size)
    command, policy, *rest = policies.write(job, Path(folder))
    rest = [part.replace("=", f"={folder}/", 1) if part in job.facts else part for part in rest]
    return [command, f"{folder}/{policy}", *rest]


def differences(folder):
    """How many rows of the peer's answers and of ours the other lacks."""
    with open(f"{folder}/peer.csv") as peer, open(f"{folder}/ours.csv") as ours:
        next(ours)
        return len({line.strip() for line in peer} ^ {",".join(line.split(",")[:2]) for line in ours})


def _decide(arguments, folder):
    return run([*DELPASP, *arguments, "-o", folder / "ours.csv"], limit=900)


def deciding(settings):
    """Every case of a table, with the peer's answers. `diff` compares the policy with itself."""
    for name, size in SIZES.items():
        size, folder = QUICK if settings.quick else size, settings.folder / name
        arguments, _ = call(write, name, size, folder)
        ours = _decide(arguments, folder)
        peer = run([sys.executable, policies.__file__, "--peer", folder], limit=900)
        expect(call(differences, folder)[0], 0, f"the rows that differ from the peer's in {name}")
        row = {"policy": name, "cases": size, **ours.figures(), "peer_cpu_s": round(peer.cpu, 2)}
        row["times_as_fast"] = round(peer.cpu / ours.cpu, 1)
        if name == "claims" or not settings.quick:
            row["diff_cpu_s"] = round(_decide(["diff", arguments[1], *arguments[1:]], folder).cpu, 2)
        yield row


def in_python(arguments, as_frames):
    """The CPU seconds to load the tables and decide, not counting imports or the making of the DataFrames."""
    import polars

    import delpasp
    import delpasp.decisions

    _, policy, query, _, cases, *options = arguments
    facts = dict(option.split("=", 1) for option in options[1::2])
    for name, location in facts.items() if as_frames else ():
        path, _, columns = location.partition(".csv")
        frame = polars.read_csv(f"{path}.csv")
        facts[name] = frame.select(columns[1:].split(",")) if columns else frame
    start = time.process_time()
    delpasp.load(policy, facts=facts).decide(query, cases=cases).to_polars()
    return round(time.process_time() - start, 2)


def deciding_scale(settings):
    """The lending policy at growing sizes: as a command, and in Python from files and from DataFrames."""
    for size in (QUICK,) if settings.quick else (10**5, 10**6, 10**7):
        folder = settings.folder / str(size)
        arguments, _ = call(write, "lending", size, folder)
        row = {"cases": size, **_decide(arguments, folder).figures()}
        if size <= 10**6:
            row["python_files_s"], row["python_frames_s"] = (
                call(in_python, arguments, one)[0] for one in (False, True)
            )
        yield row
