import json

import pytest
from click.testing import CliRunner

import delpasp
from delpasp.cli.session import session
from delpasp.consultation import Session

DOCTOR = "pain(ann). pain(bo). take(X) -< pain(X). ~take(X) -< pain(X), allergic(X).\n"
PATIENT = "pain(ann). allergic(ann). ~take(X) -< pain(X), allergic(X).\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "doctor.delp").write_text(DOCTOR)
    (tmp_path / "me.delp").write_text(PATIENT)
    return tmp_path


def run(*arguments, **options):
    return CliRunner().invoke(session, ["doctor.delp", "me.delp", *arguments], **options)


def test_needing_context_exits_with_4_and_saves_nothing(folder):
    result = run("take(ann)", "-o", "me.delp", "--json")
    assert (result.exit_code, json.loads(result.stdout)["outcome"]) == (4, "needs-context")
    assert (folder / "me.delp").read_text() == PATIENT


@pytest.mark.parametrize("options", [["--unknown-facts", "tell"], ["--personal", "allergic/1"]])
def test_the_ways_to_go_on(folder, options):
    assert run("take(ann)", "-o", "me.delp", *options).exit_code == 0
    assert '#agreed ~take(ann) by "doctor".' in (folder / "me.delp").read_text()


def test_many_literals_are_saved_once_and_their_transcript_reads_back(folder):
    (folder / "cases.txt").write_text("% Cases\ntake(bo)\n\npain(X)\n")
    options = [
        "--from",
        "cases.txt",
        "--learn",
        "rules",
        "--expert-name",
        "GP",
        "-o",
        "me.delp",
        "--html",
        "page.html",
        "--json",
    ]
    result = run(*options)
    (folder / "transcript.json").write_text(result.stdout)
    assert (result.exit_code, delpasp.load("me.delp").query("take(bo)").answer) == (0, "yes")
    assert "Cases agreed: 1." in str(delpasp.load_transcript("transcript.json"))
    assert "t14" in (folder / "page.html").read_text()


@pytest.mark.parametrize(
    "options",
    [
        ["-o", "./doctor.delp"],
        ["-o", "cases.txt", "--from", "cases.txt"],
        ["-o", "rows.csv", "--expert-facts", "pain=rows.csv"],
        ["--html", "me.delp"],
        ["-o", "new.delp", "--html", "new.delp"],
        ["-o", "me.delp", "--html", "missing/page.html"],
    ],
)
def test_a_bad_output_changes_no_file(folder, options):
    (folder / "cases.txt").write_text("take(bo)\n")
    (folder / "rows.csv").write_text("who\ncy\n")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert isinstance(run("take(bo)", *options).exception, delpasp.DataError)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_an_edit_made_during_the_session_is_not_erased(folder, monkeypatch):
    take_step = Session.__next__

    def edit_and_step(self):
        (folder / "me.delp").write_text("edited.\n")
        return take_step(self)

    monkeypatch.setattr(Session, "__next__", edit_and_step)
    assert "has changed" in str(run("take(bo)", "-o", "me.delp", "--html", "page.html").exception)
    assert ((folder / "me.delp").read_text(), (folder / "page.html").exists()) == ("edited.\n", False)


def test_interactive_shows_learned_rules_and_can_refuse():
    result = run("take(bo)", "--learn", "rules", "--interactive", input="n\n")
    assert (result.exit_code, "+ take(X) -< pain(X)." in result.stderr) == (4, True)
