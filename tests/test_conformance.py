import pytest
from cases import ROOT, cases

import delpasp
from delpasp.language.parser import parse_argument


def answers(agent, queries):
    return {query: agent.query(query).answer for query in queries}


@pytest.mark.parametrize("case", cases("warrant"))
def test_warrant(case):
    agent = delpasp.parse(case["program"])
    assert answers(agent, case["answers"]) == case["answers"]
    arguments = [a for atom in case["answers"] for sign in ("", "~") for a in agent.arguments(sign + atom) if a.rules]
    trees = {argument: agent.tree(argument) for argument in arguments}
    assert len(trees) == len(arguments)
    found = {argument: [tree.mark, len(tree.graph)] for argument, tree in trees.items()}
    assert found == {parse_argument(text): value for text, value in case["trees"].items()}


@pytest.mark.parametrize("case", cases("syntax"))
def test_syntax(case):
    if "error" in case:
        with pytest.raises(delpasp.DelpError) as refusal:
            delpasp.parse(case["program"])
        assert refusal.value.place.line == case["error"]["line"]
    else:
        assert answers(delpasp.parse(case["program"]), case["answers"]) == case["answers"]


@pytest.mark.parametrize("case", cases("generated", ROOT.parent / "shared" / "conformance"))
def test_generated(case):
    assert answers(delpasp.parse(case["program"]), case["answers"]) == case["answers"]
