"""Agents that each format of ours has saved. The files in `stored` are never rewritten: every release must read them.

Each folder's `answers.json` holds the answers that the release gave, and the tables to load each agent with.
"""

import json
import shutil
from pathlib import Path

import pytest

import delpasp
from delpasp.language.parser import parse_clause

STORED = Path(__file__).parent / "stored"
AGENTS = [
    pytest.param(file.parent, name, case, id=f"{file.parent.name}/{name}")
    for file in sorted(STORED.glob("*/answers.json"))
    for name, case in json.loads(file.read_text()).items()
]


@pytest.mark.parametrize(("folder", "name", "case"), AGENTS)
def test_an_agent_answers_as_it_did_and_still_does_once_saved_again(folder, name, case, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(folder, tmp_path / "copy"))
    for _ in range(2):
        agent = delpasp.load(name, facts=case["facts"])
        assert {query: agent.query(query).answer for query in case["answers"]} == case["answers"]
        agent.add("later.")
        agent.save(name)


def test_what_the_first_release_learned_is_from_an_expert_without_a_name():
    program = delpasp.load(STORED / "0.1" / "learned.delp").program
    clauses = map(parse_clause, ["~sick(tina)", "sings(tina) -< bird(tina)", "hurt(rocky)", "bird(tina)"])
    assert list(map(program.learned_from, clauses)) == ["an expert", "an expert", None, None]


def test_lessons_and_agreements_keep_their_experts():
    program = delpasp.load(STORED / "0.2" / "branch.delp").program
    assert program.learned_from(parse_clause("lend(ann) -< income(ann, 52000), 52000 >= 20000")) == "head office"
    assert [(agreed.literal, agreed.expert) for agreed in program.agreements] == [(("lend", "ann"), "head office")]
    assert (program.name, program.settings.trust.is_above("head office", "blog")) == ("branch 7", True)


@pytest.fixture
def cells(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED / "0.1-cells", tmp_path / "copy"))
    return json.loads(Path("answers.json").read_text())


def answers(agent, case):
    return {query: agent.query(query).answer for query in case["answers"]}


def test_old_cells_are_kept_when_tables_come_later_and_when_the_comments_go(cells):
    for name, case in cells.items():
        agent = delpasp.load(name)
        for predicate, location in case["facts"].items():
            agent.add_table(predicate, location)
        assert answers(agent, case) == case["answers"]
        assert answers(delpasp.parse(agent.to_text(canonical=True), facts=case["facts"]), case) == case["answers"]


def test_a_table_that_comes_later_keeps_its_withdrawn_row():
    agent = delpasp.load(STORED / "0.1" / "day-first.delp")
    agent.add_table("filed", STORED / "0.1" / "filed.csv")
    assert [str(result) for result in agent.answers("open(C)")] == ["open(c2): YES"]


@pytest.mark.parametrize("rule", ["fast(C) -< gate(C, 777).", "fast(c2) -< gate(c2, 777)."])
def test_the_same_spelling_is_a_slip_in_a_policy_that_release_did_not_save(cells, rule):
    with pytest.raises(delpasp.DataError, match="777 can never match"):
        delpasp.parse(rule, facts={"gate": "rows.csv:id,gate"})


def test_a_declared_type_holds_in_an_old_agent_and_no_old_spelling_is_passed_over(cells):
    with pytest.raises(delpasp.DataError, match='"15/01/2024" can never match'):
        delpasp.load("learned-dates.delp", facts={"filed": "rows.csv:id,filed:date"})
    prefer = '#prefer a(c2) {a(c2) -< filed(c2, "15/01/2024")} > ~a(c2) {~a(c2) -< filed(c2, "15/01/2024")}.'
    with pytest.raises(delpasp.DataError, match='"15/01/2024" can never match'):
        delpasp.parse(f"a(C) -< filed(C, _). ~a(C) -< filed(C, _). {prefer}", facts={"filed": "rows.csv:id,filed"})


@pytest.mark.parametrize(
    ("name", "rule", "problem"),
    [
        ("learned-gates.delp", 'near(C) -< gate(C, _), not gate(C, "777").', "does not match the number"),
        ("learned-dates.delp", "late(C) -< filed(C, D), D > 2024-01-01.", "is text and not a date"),
        ("learned-dates.delp", "late(C) -< filed(C, _), not filed(C, 2024-01-15).", "can never match"),
    ],
)
def test_a_new_rule_that_would_miss_the_old_cells_is_refused(cells, name, rule, problem):
    with pytest.raises(delpasp.DataError, match=problem):
        delpasp.load(name, facts=cells[name]["facts"]).add(rule)
