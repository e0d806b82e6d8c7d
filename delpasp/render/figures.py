"""The trees of an account as cards, with the line that decides the answer highlighted."""

from __future__ import annotations

from typing import TYPE_CHECKING

from delpasp.engine.dispute import ROOT
from delpasp.explain.account import Account
from delpasp.render.cards import Card, cards

if TYPE_CHECKING:
    import networkx


def deciding_line(account: Account) -> tuple[networkx.DiGraph[int] | None, list[int]]:
    """The tree that the reason is about, and the nodes of its first line, which an excerpt begins with the crux."""
    tree = next((one for one in account.trees if one.nodes[ROOT]["argument"] == account.deciding), None)
    line = [ROOT] if tree else []
    while tree and tree.succ[line[-1]]:
        line.append(next(iter(tree.succ[line[-1]])))
    return tree, line


def tree_cards(account: Account, tree: networkx.DiGraph[int]) -> list[Card]:
    deciding, line = deciding_line(account)
    return cards(tree, account.names, highlight=set(line) if tree is deciding else ())
