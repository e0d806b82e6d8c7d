"""What the page says has changed, against the client's full trees before and after each step."""

import re

import pytest
from cases import cases

import delpasp
from delpasp.session import page


def standings(state):
    """Each line of the justification's full tree, with its last mark and kind of defeat."""
    graph = state.client.tree(state.justification).graph
    lines, found = {None: ()}, {}
    for node, facts in graph.nodes(data=True):
        parent, edge = next(iter(graph.pred[node].items()), (None, {"kind": ""}))
        lines[node] = (*lines[parent], facts["argument"])
        found[lines[node]] = facts["mark"], edge["kind"]
    return found


def drawn(cards):
    lines = []
    for card in cards:
        lines.append((*(() if card.parent is None else lines[card.parent]), card.argument))
    return {line: card for line, card in zip(lines, cards, strict=True) if None not in line}


@pytest.mark.parametrize("case", cases("sessions"))
def test_exactly_what_changed_is_highlighted(case, monkeypatch):
    client, expert = delpasp.parse(case["client"]), delpasp.parse(case["expert"])
    steps = delpasp.consult(client, expert, case["query"], unknown_facts="overrule").steps
    truths = [standings(step.state) if step.state.lines else None for step in steps]
    for nodes in (page._NODES, 0):  # With no room, nodes come into view and leave it without having changed.
        monkeypatch.setattr(page, "_NODES", nodes)
        before, shown, names = {}, {}, {}
        for step, now, tree in zip(steps, truths, list(page._trees(steps)), strict=True):
            assert (tree is None) == (now is None)
            if tree is None:
                continue
            cards, earlier = drawn(tree.cards), set(names)
            assert not earlier.intersection(re.findall(r"A\d+", "".join(one for one in tree.sentences if "new" in one)))
            for line, card in cards.items():
                assert names.setdefault(card.name, card.argument) == card.argument
                assert now.get(line, ("", "")) == (card.mark, card.kind)
                assert card.is_highlighted == (before.get(line) != now.get(line))
                was = before.get(line, [None])[0]
                assert card.badge == (
                    "gone"
                    if line not in now
                    else ("added" if card.name in earlier else "new")
                    if not was
                    else f"was {was}" * (was != card.mark)
                )
            gone = {line for line in shown if line in before and line not in now}
            is_shortened = any(card.caption.endswith("levels not shown") for card in tree.cards)
            assert is_shortened or all(line in cards for line in gone if line[:-1] in cards and line[:-1] in now)
            if step.rule == "t6" and step.state.lines[-1] in now:
                assert step.state.lines[-1][-1] in (card.argument for card in tree.cards)
            before, shown = now, cards
        assert len(set(names.values())) == len(names)
