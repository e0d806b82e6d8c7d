"""Five predicates from one wide table, through the command and through Python, for each kind of file."""

import csv
import datetime
import random
import sqlite3
from contextlib import closing
from pathlib import Path
from statistics import median

from benchmarks.library import timed
from benchmarks.measure import DELPASP, call, expect, run

COLUMNS = ["score", "income", "sector", "joined", "flagged"]
RULES = """
closed: ~offer(P) -< score(P, _).
sound: offer(P) -< score(P, S), S >= 600, income(P, I), I > 30000.50, not sector(P, mining).
recent: ~offer(P) -< joined(P, D), D > 2024-06-30.
~offer(P) <- flagged(P, true).
sound > closed. recent > sound.
"""
FILES = {"plain.csv": 1, "export.csv": 1, "table.parquet": 1, "table.db": 1, "table.xlsx": 10}
"""Each file, and how many times fewer rows it has. A full workbook takes minutes to write."""
ASKED = 2000


def _rows(size):
    rng, start = random.Random(3), datetime.date(2015, 1, 1)
    sectors = ["software", "farming", "shipping", "retail", "health", "mining"]
    for n in range(size):
        income, joined = rng.randrange(800_000, 13_000_000) / 100, start + datetime.timedelta(rng.randrange(4000))
        yield f"p{n}", rng.randrange(450, 850), income, rng.choice(sectors), joined, rng.random() < 0.05


def _answer(row):
    _, score, income, sector, joined, flagged = row
    is_sound = score >= 600 and income > 30000.5 and sector != "mining"
    return "yes" if is_sound and joined <= datetime.date(2024, 6, 30) and not flagged else "no"


def write_table(path, size):
    """Write the table and a program beside it, and give some of the answers."""
    import polars as pl

    path, header, rows = Path(path), ["id", *COLUMNS], list(_rows(size))
    if path.suffix == ".csv":
        with path.open("w", newline="") as file:
            if path.stem == "plain":
                csv.writer(file).writerows([header, *rows])
            else:  # As a German spreadsheet saves it
                shown = (
                    (*r[:2], f"{r[2]:.2f}".replace(".", ","), r[3], f"{r[4]:%d.%m.%Y}", str(r[5]).upper()) for r in rows
                )
                csv.writer(file, delimiter=";").writerows([["Customers, by number"], [], header, *shown])
    elif path.suffix == ".db":
        with closing(sqlite3.connect(path)) as database, database:
            database.execute("CREATE TABLE t (id, score, income, sector, joined, flagged BOOLEAN)")
            database.executemany("INSERT INTO t VALUES (?, ?, ?, ?, ?, ?)", ((*r[:4], str(r[4]), r[5]) for r in rows))
    else:
        frame = pl.DataFrame(rows, header, orient="row")
        (frame.write_parquet if path.suffix == ".parquet" else frame.write_excel)(path)
    tables = "".join(f'#table {name}(id, {name}) from "{path.name}".\n' for name in COLUMNS)
    path.with_name(f"{path.name}.delp").write_text(tables + RULES)
    return [(f"offer({row[0]})", _answer(row)) for row in random.Random(4).sample(rows, min(size, ASKED))]


def in_python(program, answers):
    import delpasp

    loading, agent = timed(delpasp.load, program)
    runs = [timed(agent.query, query) for query, _ in answers]
    expect([result.answer for _, result in runs], [answer for _, answer in answers], program)
    return loading + runs[0][0], median(seconds for seconds, _ in runs[1:])


def tables(settings):
    """Five predicates from one table. The command's figures are for the whole process, with its first query."""
    for name, fewer in FILES.items():
        size = 300 if settings.quick else 1_000_000 // fewer
        answers, program = call(write_table, settings.folder / name, size)[0], f"{settings.folder / name}.delp"
        done = run([*DELPASP, "query", program, answers[0][0]], repeats=1 if settings.quick else 2)
        expect(done.output.split()[-1].lower(), answers[0][1], name)
        first, later = call(in_python, program, answers)[0]
        python = {"python_first_s": round(first, 3), "python_later_ms": round(later * 1000, 3)}
        yield {"case": name, "rows": size, **done.figures(), **python}
