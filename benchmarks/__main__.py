"""Run the suites, check their answers, print Markdown tables, and save the figures as JSON."""

import compileall
import json
import os
import platform
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import click

from benchmarks import cliffs, commands, deciding, exchange, learning, library, realistic, shapes, tables
from benchmarks.measure import ROOT, WrongAnswer, run


class Settings(NamedTuple):
    quick: bool
    peer: str | None
    folder: Path


def serving(settings):
    """Many clients at once against one expert over HTTP."""
    yield json.loads(run([sys.executable, "benchmarks/serving.py", *["--quick"] * settings.quick]).output)


def decisions(settings):
    """One case after another over HTTP, on a million facts."""
    command = [sys.executable, "benchmarks/serving.py", "--decisions", *["--quick"] * settings.quick]
    yield json.loads(run(command).output)


_SUITES = [commands.peer, commands.startup, commands.large, commands.crowded, commands.exponential, cliffs.cliffs]
_SUITES += [shapes.shapes, commands.scaling, library.loading, tables.tables, library.latency, realistic.workloads]
_SUITES += [deciding.deciding, deciding.deciding_scale, shapes.one_case, commands.jobs, serving, decisions]
_SUITES += [library.session_cost, learning.session_scale, learning.learning, exchange.exchange]
SUITES = {suite.__name__: suite for suite in _SUITES}


def table(rows):
    columns = list(dict.fromkeys(column for row in rows for column in row))
    if not columns:
        return "Nothing to run."
    lines = [columns, ["---"] * len(columns), *([row.get(column, "") for column in columns] for row in rows)]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def plot(rows, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.6), layout="constrained")
    for axes, (key, label) in zip(
        figure.subplots(1, 2), (("cpu_s", "CPU seconds"), ("peak_mb", "Peak MB")), strict=True
    ):
        for case, marker in zip(dict.fromkeys(row["case"] for row in rows), "osv^Dx+", strict=False):
            points = [(row["size"], row[key]) for row in rows if row["case"] == case]
            axes.loglog(*zip(*points, strict=True), marker=marker, label=case)
        axes.set(xlabel="Size", ylabel=label)
        axes.grid(alpha=0.3)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center")
    figure.savefig(path, dpi=110)


@click.command()
@click.argument("suites", nargs=-1, type=click.Choice(list(SUITES)))
@click.option("--quick", is_flag=True, help="Tiny sizes, only to check the answers.")
@click.option(
    "--peer", metavar="COMMAND", help="Another engine, with {program} and {query}, that prints its answer last."
)
@click.option("--out", type=Path, default=ROOT / "benchmarks" / "results", help="Where results.json and the plots go.")
def main(suites, quick, peer, out):
    """Run the benchmarks: all of them, or only the SUITES."""
    compileall.compile_dir(ROOT / "delpasp", quiet=1)  # as installing does
    machine = {"python": platform.python_version(), "platform": platform.platform(), "cores": os.cpu_count()}
    results = {}
    for name in suites or SUITES:
        with tempfile.TemporaryDirectory() as folder:
            try:
                results[name] = list(SUITES[name](Settings(quick, peer, Path(folder))))
            except WrongAnswer as error:
                raise click.ClickException(str(error)) from None
        click.echo(f"## {name}\n\n{SUITES[name].__doc__}\n\n{table(results[name])}\n")
    out.mkdir(parents=True, exist_ok=True)
    (out / "results.json").write_text(json.dumps({"machine": machine, "quick": quick, **results}, indent=1))
    if "scaling" in results:
        plot(results["scaling"], out / "scaling.png")
    if "learning" in results:
        learning.plot(results["learning"], out / "learning.png")


if __name__ == "__main__":
    main()
