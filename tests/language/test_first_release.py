"""Text that release 0.1.0 wrote, with its answers, in which words and spellings have since gained a meaning."""

import json
from pathlib import Path

import pytest

import delpasp

CASES = [json.loads(line) for line in Path(__file__).with_name("first_release.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_the_answers_are_the_same(case):
    agent = delpasp.parse(case["text"])
    assert {query: agent.query(query).answer for query in case["answers"]} == case["answers"]
    assert len(list(agent.answers())) == len(case["answers"])
