"""Saved agents and transcripts."""

import json
import os
from pathlib import Path

import pytest

import delpasp

STORED = Path(__file__).parents[1] / "sessions" / "stored"
EXPERT = delpasp.parse("wet. slippery -< wet.")


def learned(text, **options):
    return delpasp.consult(delpasp.parse(text, **options), EXPERT, "slippery").client.to_text()


LESSON = '\n% Learned from "expert", about slippery\nwet.\nslippery -< wet.\n#agreed slippery by "expert".\n\n'


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("% notes\na   <- true. /* x */\n~wet.\nb -<\n   a.\n", "% notes\na   <- true. /* x */\nb -<\n   a.\n"),
        ("a. ~wet. b.\n", "a. b.\n"),
        ("a. ~wet.\n~wet. ~wet <- true.\n  ~wet. % why\nb. % last", "a.\n  % why\nb. % last\n"),
        ("r1: ~wet.\nb.\n", "b.\n"),
    ],
)
def test_only_what_changed_is_touched(before, after):
    assert learned(before) == after + LESSON


def test_line_ends_stay_as_they_are():
    assert learned("a.\r\n~wet.\r\n") == f"a.\n{LESSON}".replace("\n", "\r\n")


def test_a_rule_that_a_priority_names_is_excepted():
    client = delpasp.parse("f. r1: q -< f. r2: ~q -< g. r1 > r2.")
    saved = delpasp.consult(client, delpasp.parse("f. p -< f, not q."), "p").client.to_text()
    assert "r1: q -< f." in saved
    assert "#except q -< f." in saved


def test_a_fact_from_a_table_is_excepted_and_the_table_is_not_copied(tmp_path):
    table = tmp_path / "dry.csv"
    table.write_text("road\na1\nb2\n")
    client = delpasp.parse("", facts={"~wet": table})
    saved = delpasp.consult(client, delpasp.parse("wet(a1)."), "wet(a1)").client.to_text()
    assert "b2" not in saved
    assert table.read_text() == "road\na1\nb2\n"
    assert list(map(str, delpasp.parse(saved, facts={"~wet": table}).answers("wet(X)"))) == [
        "wet(a1): YES",
        "wet(b2): NO",
    ]


def test_a_later_session_overrules_an_earlier_one():
    text = "f. g. p -< f. ~p -< g."
    for winner, loser in [("p {p -< f}", "~p {~p -< g}"), ("~p {~p -< g}", "p {p -< f}")] * 2:
        expert = delpasp.parse(f"f. g. p -< f. ~p -< g. #prefer {winner} > {loser}.")
        text = delpasp.consult(delpasp.parse(text), expert, "p").client.to_text()
        assert delpasp.parse(text).query("p").answer == expert.query("p").answer
        assert text.count("#prefer") == 1


def test_a_criterion_given_at_loading_is_saved():
    saved = delpasp.parse("a. b. p -< a. ~p -< a, b. #criterion specificity.", criterion="none").to_text()
    assert delpasp.parse(saved).query("p").answer == "undecided"


def test_saving_keeps_the_encoding_the_permissions_and_the_link(tmp_path):
    real, link = tmp_path / "real.delp", tmp_path / "link.delp"
    real.write_bytes(b"% caf\xe9\n~wet.\n")
    real.chmod(0o600)
    link.symlink_to(real)
    delpasp.consult(delpasp.load(link), EXPERT, "slippery").client.save(link)
    assert real.read_bytes() == b"% caf\xe9\n" + LESSON.encode()
    assert (link.is_symlink(), real.stat().st_mode & 0o777, len(list(tmp_path.iterdir()))) == (True, 0o600, 2)


def test_a_failed_save_leaves_the_file_as_it_was(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "agent.delp"
    path.write_text("old.")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(delpasp.DataError, match="No space"):
        EXPERT.save(path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old.", [path])


def test_a_transcript_reads_back(tmp_path):
    outcome = delpasp.consult(delpasp.parse("~wet. ~slippery -< true."), EXPERT, "slippery")
    (tmp_path / "t.json").write_text(json.dumps(outcome.transcript))
    again = delpasp.load_transcript(tmp_path / "t.json")
    assert (again, str(again)) == (outcome.transcript, str(outcome))
    assert again["summary"] == {
        "questions": 1,
        "arguments_sent": 1,
        "clauses_sent": 2,
        "clauses_added": 2,
        "clauses_withdrawn": 1,
        "preferences_added": 0,
    }


@pytest.mark.parametrize(
    ("text", "cause"), [('{"format_version": 99}', "later release"), ("[1]", "not a"), ("{", "not a")]
)
def test_a_bad_transcript_is_refused(tmp_path, text, cause):
    (tmp_path / "t.json").write_text(text)
    with pytest.raises(delpasp.DataError, match=cause):
        delpasp.load_transcript(tmp_path / "t.json")


def test_files_in_format_1_still_open():
    """These files are never rewritten: every later release must read them."""
    agent = delpasp.load(STORED / "agent-1.delp")
    assert [agent.query(f"buy_stocks({name})").answer for name in ("acme", "zeta")] == ["yes", "no"]
    transcript = delpasp.load_transcript(STORED / "transcript-1.json")
    assert transcript == json.loads((STORED / "transcript-1.json").read_text())
    assert "I do not hold ~buy_stocks(acme) <- sanctioned(acme)" in str(transcript)
