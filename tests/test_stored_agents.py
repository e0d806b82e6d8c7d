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
