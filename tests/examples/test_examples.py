"""The bundled examples."""

import datetime
import random

import pytest
from click.testing import CliRunner

import delpasp
from delpasp import examples
from delpasp.cli import delpasp as command


def run(*arguments):
    return CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)


def test_claims_runs_with_no_options_and_no_warnings():
    result = run("query", "example:claims", "pay(C)")
    paid = [line[4:6] for line in result.stdout.splitlines() if line.endswith("YES")]
    assert (paid, len(result.stdout.splitlines()), result.stderr) == (["c1", "c4", "c5"], 8, "")
    assert run("check", "example:claims").stdout == "0 errors and 0 warnings in 1 program\n"


def test_a_reason_uses_the_phrases_and_cites_the_term_and_the_row():
    reason = delpasp.load(examples.path_of("claims")).query("pay(c6)").reason
    assert "(Term 6: free tickets), because the fare of claim c6 is free (claims.csv, row 7)" in reason


def is_paid(flight, claim, spent):
    """The terms of the example, as a programmer would write them."""
    _, day, cancelled, delay, cause, own_staff = flight
    _, _, fare, notice, filed = claim
    excused = cause == "weather" or (cause == "strike" and not own_staff)
    due = (cancelled or (delay or 0) >= 180) and not excused and (notice or 0) < 14
    return (due or spent > 500) and fare != "free" and (filed - day).days <= 1095


def test_a_copy_of_claims_decides_other_data_as_plain_python_does(tmp_path):
    folder = tmp_path / "mine"
    assert run("example", "claims", "--copy", folder).exit_code == 0
    rng, flights, claims, expenses, expected = random.Random(1), [], [], [], {}
    for n in range(600):
        day, cancelled = datetime.date(2022, 1, 1) + datetime.timedelta(n), rng.random() < 0.4
        cause = rng.choice(["", "weather", "strike", "fault"])
        flights.append((f"f{n}", day, cancelled, "" if cancelled else rng.randrange(400), cause, rng.random() < 0.5))
        fare, notice = rng.choice(["free", *["public"] * 5]), rng.choice(["", 3, 13, 14])
        claim = f"c{n}", f"f{n}", fare, notice, day + datetime.timedelta(rng.choice([5, 60, 1095, 1096]))
        amounts = rng.choices([12, 250, 400], k=rng.randrange(4))
        claims.append((*claim[:-1], f"{claim[-1]:%d/%m/%Y}"))
        expenses += [(f"c{n}", f"r{k}", amount) for k, amount in enumerate(amounts)]
        expected[f"pay(c{n})"] = "yes" if is_paid(flights[-1], claim, sum(amounts)) else "no"
    for name, rows in {"flights": flights, "claims": claims, "expenses": expenses}.items():
        header = (file := folder / f"{name}.csv").read_text().partition("\n")[0]
        file.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))
    assert {
        result.query: result.answer for result in delpasp.load(folder / "claims.delp").answers("pay(C)")
    } == expected


def test_a_copy_replaces_nothing(tmp_path):
    (tmp_path / "flights.csv").write_text("mine")
    result = run("example", "claims", "--copy", tmp_path)
    assert result.exit_code == 1 and "is there already" in result.stderr
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("arguments", [["../cli"], ["claims", "--copy", __file__]])
def test_a_bad_name_or_folder(arguments):
    assert run("example", *arguments).exit_code == 1
